"""OpenCML, from Parmar and Thakur (arXiv 2511.19491). Each round has four stages:

1. Classify or reject: `scores` gives one sigmoid a class, and all must be low to reject.
2. Group the rejects with BIRCH: `newkind.discovery.grouping.birch`.
3. Name each group with SingleRank: `newkind.discovery.naming.singlerank`.
4. Learn the new classes, beside a memory that herding chooses: `train`.
"""

import logging
from typing import Self

import numpy as np
import torch

from newkind.arrays import Arrays, Floats, Ints
from newkind.devices import torch_device
from newkind.encoders.encoded import Encoded
from newkind.methods.calibration import Calibration, Logistic
from newkind.methods.network import Network, Setup, Task
from newkind.methods.opencml.cnn import TextCNN
from newkind.methods.opencml.loss import cross_distilled
from newkind.methods.opencml.negatives import with_negatives
from newkind.methods.opencml.settings import OpenCMLSettings
from newkind.methods.opencml.tokens import kept_tokens, token_blocks
from newkind.methods.opencml.training import fit, logits_of
from newkind.methods.tensors import from_named, to_named

log = logging.getLogger("newkind")

# For confidences, which the paper does not have; chosen on dev data.
SHARPNESS, CHANCE_KNOWN = 18.0, Logistic(midpoint=0.3, steepness=7.0)


class OpenCML(Network):
    reads = ("text",)
    grouping = "birch"
    naming = "singlerank"
    settings_type = OpenCMLSettings
    memory = 1500

    def __init__(self, cnn: TextCNN, setup: Setup[OpenCMLSettings]) -> None:
        self._cnn, self._setup = cnn, setup
        self.calibration = Calibration(setup.settings.threshold, SHARPNESS, CHANCE_KNOWN)

    @torch.no_grad()
    def scores(self, items: Encoded) -> Floats:
        scores = [torch.zeros(0, self._cnn.output.out_features)]
        for texts in token_blocks(self._setup.encoder(), items.texts or []):
            scores.append(self._cnn(texts).sigmoid().cpu())
        return torch.cat(scores).numpy()

    @classmethod
    def train(cls, task: Task, previous: Self | None, setup: Setup[OpenCMLSettings]) -> Self:
        settings, device = setup.settings, torch_device(setup.device)
        random = np.random.default_rng([settings.seed, task.count])
        texts, targets = list(task.items.texts or []), task.outputs.tolist()
        if task.count == 1:
            texts, targets = with_negatives(texts, random)
        outputs = torch.tensor(targets, device=device)

        with kept_tokens(setup.encoder(), texts) as tokens:
            if previous is None:
                cnn = TextCNN(tokens.width, task.count, settings, random).to(device)
                old_logits = torch.zeros(len(tokens), 0, device=device)
            else:
                cnn = previous._cnn.grown(task.count, random)
                old_logits = logits_of(previous._cnn, tokens)

            def loss(logits: torch.Tensor, rows: Ints) -> torch.Tensor:
                softening = settings.temperature, settings.distillation
                return cross_distilled(logits, outputs[rows], old_logits[rows], *softening)

            fit(cnn, tokens, loss, settings, random)
        if previous and task.outputs.min() >= old_logits.shape[1]:
            log.warning("With no example of its earlier classes, opencml forgets them.")
        return cls(cnn, setup)

    def arrays(self) -> Arrays:
        return to_named(self._cnn.state_dict(), "cnn.")

    @classmethod
    def restore(cls, arrays: Arrays, setup: Setup[OpenCMLSettings]) -> Self:
        weights = from_named(arrays, "cnn.")
        width = weights["convolutions.0.weight"].shape[1] // setup.settings.windows[0]
        cnn = TextCNN(width, len(weights["output.bias"]), setup.settings, np.random.default_rng(0))
        cnn.load_state_dict(weights)
        return cls(cnn.to(torch_device(setup.device)), setup)
