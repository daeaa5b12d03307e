"""Choose where PyTorch runs. Importing this needs the torch extra."""

import torch

from newkind.errors import InputError


def torch_device(name: str | None) -> torch.device:
    """The device of this name or, for None, a CUDA GPU when there is one."""
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:  # which, depends on the build
        cause = str(error).splitlines()[0]
        raise InputError(f"PyTorch cannot use the device {name!r}: {cause}") from error
