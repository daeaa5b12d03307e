"""The published networks, and the head for vectors. Each ends just before the sigmoid."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from newkind.methods.negotiated.settings import Preset

WAVES = 2048


def build(preset: Preset, shape: Sequence[int], seed: int) -> nn.Sequential:
    """A network that has learned nothing. PyTorch's global random state is not touched."""
    if not preset.layers:
        dense = nn.Linear(2 * WAVES, preset.code_length, bias=False, device="meta")
        # From zero, the outputs are undecided for whatever is unlike every example.
        nn.init.zeros_(dense.to_empty(device="cpu").weight)
        return nn.Sequential(Waves(shape[0], preset.falloff, seed), dense)

    with torch.device("meta"):
        network = _convolutional(preset, shape).to_empty(device="cpu")
    generator = torch.Generator().manual_seed(seed)
    for layer in network:
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight, generator=generator)  # as Keras starts
            nn.init.zeros_(layer.bias)
        if isinstance(layer, nn.Conv2d):
            layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
    return network


def _convolutional(preset: Preset, shape: Sequence[int]) -> nn.Sequential:
    side, _, channels = shape
    network = nn.Sequential(Scale())
    for layer in preset.layers:
        if isinstance(layer, int):
            network.append(nn.Conv2d(channels, layer, 3, padding=preset.padding))
            network.append(nn.ReLU(inplace=True))
            side, channels = side - 2 + 2 * preset.padding, layer
        else:
            # Before the last ReLU, it gives the same values and leaves a quarter to rectify.
            network.insert(len(network) - 1, nn.MaxPool2d(2))
            side //= 2
    return network.append(Flatten()).append(nn.Linear(side * side * channels, preset.code_length))


class Scale(nn.Module):
    """From bytes to [0, 1]. The channels stay last in memory, where convolutions are fastest."""

    def forward(self, pixels: Tensor) -> Tensor:
        return pixels.permute(0, 3, 1, 2) / 255


class Flatten(nn.Module):
    """In the order of memory, so that nothing is copied."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


class Waves(nn.Module):
    """Random Fourier features (Rahimi and Recht 2007), which are never trained.

    Those of unit vectors a and b have a product of about exp(falloff * (a.b - 1)), so what the
    dense layer learns of a new class changes its outputs only near that class.
    """

    directions: Tensor

    def __init__(self, width: int, falloff: float, seed: int) -> None:
        super().__init__()
        # Not stored: unlike Generator's, RandomState's numbers are promised never to change.
        normal = np.random.RandomState(seed).standard_normal((width, WAVES))
        directions = torch.tensor(normal * falloff**0.5, dtype=torch.float32)
        self.register_buffer("directions", directions, persistent=False)

    def forward(self, vectors: Tensor) -> Tensor:
        phases = vectors @ self.directions
        waves: Tensor = torch.cat([phases.cos(), phases.sin()], dim=1) / WAVES**0.5
        return waves
