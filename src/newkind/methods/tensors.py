"""Between PyTorch and the named arrays that a model file holds."""

from collections.abc import Mapping

import torch

from newkind.arrays import Arrays


def to_named(tensors: Mapping[str, torch.Tensor], prefix: str) -> Arrays:
    return {prefix + name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def from_named(arrays: Arrays, prefix: str) -> dict[str, torch.Tensor]:
    return {
        name.removeprefix(prefix): torch.tensor(array)
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
