"""A model as it stood after one change. It never changes, so threads can share it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from newkind.arrays import Floats
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.items.checking import Label
from newkind.methods import Classifier
from newkind.results import Prediction


@dataclass(frozen=True)
class Snapshot:
    revision: str | None
    encoder: Identity | None
    """None until something has been learned or collected."""
    labels: dict[int, Label]
    """By class number, in the order of the classifier's columns."""
    reject_share: float | None
    classifier: Classifier | None
    """None while there is no class."""

    @cached_property
    def classes(self) -> list[Label]:
        return list(self.labels.values())

    @cached_property
    def threshold(self) -> float:
        if self.classifier is None:
            return np.inf
        return self.classifier.calibration.threshold_for(
            self.reject_share, self.classifier.held_out.scores
        )

    def scores(self, items: Encoded) -> Floats:
        if self.classifier is None:
            return np.zeros((len(items), 0), np.float32)
        return self.classifier.scores(items)

    def judge(self, scores: Floats) -> list[Prediction]:
        if self.classifier is None:
            return [nothing() for _ in scores]
        confidences = self.classifier.calibration.confidences(scores)
        classes, threshold = self.classes, self.threshold
        return [
            Prediction(
                classes[best] if top >= threshold else None,
                classes[best],
                chance,
                top,
                classes,
                row,
            )
            for best, top, chance, row in zip(
                scores.argmax(axis=1).tolist(),
                scores.max(axis=1).tolist(),
                confidences.max(axis=1).tolist(),
                confidences,
                strict=True,
            )
        ]

    def right_answers(self) -> dict[int, bool]:
        """Whether each of a sample of examples, by number, is classed rightly when held out."""
        if self.classifier is None:
            return {}
        held_out = self.classifier.held_out
        right = held_out.scores.argmax(axis=1) == held_out.class_indices
        return dict(zip(held_out.numbers.tolist(), right.tolist(), strict=True))


def nothing() -> Prediction:
    """The answer for a blank item, and from a model with no class."""
    return Prediction(None, None, 0.0, 0.0)
