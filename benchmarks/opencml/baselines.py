"""MSP and DOC, on OpenCML's token vectors and CNN. No library has them for text.

Each is trained afresh on all the train rows of the classes so far, so it forgets nothing.
"""

from collections.abc import Callable

import numpy as np
import torch

from benchmarks.opencml.study import Study
from benchmarks.protocols.data import NO_CLASS, Rows
from newkind import encoders
from newkind.methods.opencml.cnn import TextCNN
from newkind.methods.opencml.loss import one_vs_rest
from newkind.methods.opencml.settings import OpenCMLSettings
from newkind.methods.opencml.tokens import kept_tokens
from newkind.methods.opencml.training import fit, logits_of

Judge = Callable[[Rows], np.ndarray]
"""Gives each row a class or NO_CLASS."""


def msp(study: Study, classes: list[str]) -> Judge:
    """Hendrycks and Gimpel 2017: reject when the top softmax probability is below a half."""
    logits = _trained(study, classes, torch.nn.functional.cross_entropy)
    return lambda rows: _verdicts(logits(rows).softmax(dim=1).numpy(), 0.5, classes)


def doc(study: Study, classes: list[str]) -> Judge:
    """Shu, Xu and Liu 2017: one-vs-rest sigmoids, each with a threshold of 1 - 3 sigma."""
    logits = _trained(study, classes, one_vs_rest)
    shortfalls = [
        1 - logits(study.data.train.of([label]))[:, output].sigmoid().numpy()
        for output, label in enumerate(classes)
    ]
    thresholds = np.array([max(0.5, 1 - 3 * np.sqrt(np.mean(some**2))) for some in shortfalls])
    return lambda rows: _verdicts(logits(rows).sigmoid().numpy(), thresholds, classes)


def _verdicts(scores: np.ndarray, thresholds: np.ndarray | float, classes: list[str]) -> np.ndarray:
    bests = np.array(classes, object)[scores.argmax(axis=1)]
    return np.where((scores >= thresholds).any(axis=1), bests, NO_CLASS)


def _trained(study: Study, classes: list[str], loss: Callable) -> Callable[[Rows], torch.Tensor]:
    encoder, random = encoders.load(study.encoder), np.random.default_rng(study.seed)
    settings, train = OpenCMLSettings.checked(study.settings), study.data.train.of(classes)
    outputs = torch.tensor([classes.index(label) for label in train.labels])
    with kept_tokens(encoder, list(train.items)) as tokens:
        cnn = TextCNN(tokens.width, len(classes), settings, random)
        fit(cnn, tokens, lambda logits, rows: loss(logits, outputs[rows]), settings, random)

    def logits(rows: Rows) -> torch.Tensor:
        with kept_tokens(encoder, list(rows.items)) as tokens:
            return logits_of(cnn, tokens)

    return logits
