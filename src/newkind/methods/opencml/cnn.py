"""The text CNN: convolutions over token windows, ReLU, max over positions, two dense layers."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from newkind.methods.opencml.settings import OpenCMLSettings

# Weight decay acts against the scale of the input, which differs from encoder to encoder.
TOKEN_LENGTH = 2.0


class TextCNN(nn.Module):
    def __init__(
        self, width: int, outputs: int, settings: OpenCMLSettings, random: np.random.Generator
    ) -> None:
        super().__init__()
        self.windows = settings.windows
        self.convolutions = nn.ModuleList(
            _dense(window * width, settings.filters, random) for window in self.windows
        )
        self.hidden = _dense(len(self.windows) * settings.filters, settings.hidden, random)
        self.output = _dense(settings.hidden, outputs, random)

    def forward(self, texts: Sequence[Tensor]) -> Tensor:
        """From each text's (tokens, width) to the logits, (texts, outputs)."""
        logits: Tensor = self.output(self.hidden(self.features(texts)).relu())
        return logits

    def features(self, texts: Sequence[Tensor]) -> Tensor:
        """Each filter's strongest response in each text, (texts, windows x filters).

        The texts are laid end to end, which wastes no work on padding. A gap of zeros follows
        each, so that no window spans two texts.
        """
        device, width = self.output.weight.device, texts[0].shape[1]
        gap = torch.zeros(max(self.windows) - 1, width)
        parts = [part for tokens in texts for part in (tokens, gap)]
        owners = torch.repeat_interleave(torch.tensor([len(part) for part in parts])).to(device)
        line = TOKEN_LENGTH * nn.functional.normalize(torch.cat([*parts, gap]).to(device))

        maps = [
            convolution(line.flatten().unfold(0, window * width, width)[: len(owners)])
            for window, convolution in zip(self.windows, self.convolutions, strict=True)
        ]
        responses = torch.cat(maps, dim=1).relu()
        strongest = responses.new_zeros(len(parts), responses.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(responses), responses, "amax"
        )
        return strongest[::2]  # the rows between belong to the gaps

    def grown(self, outputs: int, random: np.random.Generator) -> "TextCNN":
        """A copy with this many outputs, of which the first score as they do now."""
        network, known = copy.deepcopy(self), self.output.out_features
        network.output = _dense(self.output.in_features, outputs, random).to(self.output.weight)
        with torch.no_grad():
            network.output.weight[:known] = self.output.weight
            network.output.bias[:known] = self.output.bias
        return network


def _dense(inputs: int, outputs: int, random: np.random.Generator) -> nn.Linear:
    """Starts as PyTorch would start it, but draws nothing from PyTorch's global generator."""
    layer, bound = nn.Linear(inputs, outputs, device="meta"), inputs**-0.5
    layer.weight, layer.bias = (
        nn.Parameter(torch.from_numpy(random.uniform(-bound, bound, shape)).float())
        for shape in ((outputs, inputs), outputs)
    )
    return layer
