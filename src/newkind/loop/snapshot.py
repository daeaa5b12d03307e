"""A model as it stood after one change. It never changes, so threads can share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from newkind.arrays import Floats
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.items.labels import Label
from newkind.loop.encoding import Encoders
from newkind.loop.retention import Mode, Retention
from newkind.methods import Classifier
from newkind.results import Prediction
from newkind.store import DamageError
from newkind.store.checkpoint import Checkpoint


@dataclass(frozen=True)
class Snapshot:
    checkpoint: Checkpoint
    retention: Retention
    classifier: Classifier | None
    """None while there is no class."""

    @classmethod
    def of(cls, checkpoint: Checkpoint, encoders: Encoders) -> Self:
        retention = Mode.stored(checkpoint.mode).retention(encoders)
        try:
            classifier = retention.load(checkpoint) if checkpoint.labels else None
        except (KeyError, TypeError) as error:
            raise DamageError from error
        if classifier and classifier.classes.tolist() != list(checkpoint.labels):
            raise DamageError
        return cls(checkpoint, retention, classifier)

    @property
    def revision(self) -> str | None:
        return self.checkpoint.revision

    @property
    def encoder(self) -> Identity | None:
        return self.checkpoint.encoder

    @property
    def labels(self) -> dict[int, Label]:
        return self.checkpoint.labels

    @cached_property
    def classes(self) -> list[Label]:
        return list(self.labels.values())

    @cached_property
    def threshold(self) -> float:
        if self.classifier is None:
            return np.inf
        return self.classifier.calibration.threshold_for(
            self.checkpoint.policy.reject_share, self.classifier.held_out.scores
        )

    def scores(self, items: Encoded) -> Floats:
        if self.classifier is None:
            return np.zeros((len(items), 0), np.float32)
        return self.classifier.scores(items)

    def predictions(self, scores: Floats) -> list[Prediction]:
        if self.classifier is None:
            return [Prediction(None, None, 0.0, 0.0) for _ in scores]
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
