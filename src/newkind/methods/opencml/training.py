"""Minimise a loss over a task's examples with Adam."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from newkind import progress
from newkind.arrays import Ints, blocks
from newkind.errors import InputError
from newkind.methods.opencml.cnn import TextCNN
from newkind.methods.opencml.settings import OpenCMLSettings
from newkind.methods.opencml.tokens import TEXTS_A_BLOCK, Tokens

LEAST_BATCHES = 16  # an epoch, so that a few examples still get enough steps

Loss = Callable[[Tensor, Ints], Tensor]
"""From the logits of some examples, and their rows."""


def fit(
    cnn: TextCNN, tokens: Tokens, loss: Loss, settings: OpenCMLSettings, random: np.random.Generator
) -> None:
    adam = torch.optim.Adam(cnn.parameters(), weight_decay=settings.weight_decay, fused=True)
    batches = min(len(tokens), max(LEAST_BATCHES, -(-len(tokens) // settings.batch_size)))
    with progress.task("Training", settings.epochs * len(tokens)) as advance, torch.enable_grad():
        for epoch in range(settings.epochs):
            # The paper's rate is too high to converge at, so it falls.
            adam.param_groups[0]["lr"] = settings.learning_rate * (1 - epoch / settings.epochs)
            for rows in np.array_split(random.permutation(len(tokens)), batches):
                adam.zero_grad()
                torch.autograd.backward(loss(cnn(tokens[rows]), rows))
                adam.step()
                advance(len(rows))
    adam.zero_grad()
    if not logits_of(cnn, tokens, TEXTS_A_BLOCK).isfinite().all():
        raise InputError("training diverged; start a model with a lower learning_rate")


@torch.no_grad()
def logits_of(cnn: TextCNN, tokens: Tokens, most: int | None = None) -> Tensor:
    rows = range(len(tokens))[:most]
    return torch.cat([cnn(tokens[rows[block]]) for block in blocks(len(rows), TEXTS_A_BLOCK)])
