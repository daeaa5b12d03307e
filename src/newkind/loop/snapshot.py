"""A model as it stood after one change. It never changes, so threads can share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np

from newkind.arrays import Flags, Floats, from_arrays
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.items.labels import Label
from newkind.loop.calibration import Calibrated
from newkind.loop.encoding import Encoders
from newkind.loop.retention import Mode, Retention
from newkind.methods import Classifier
from newkind.methods.calibration import Calibration
from newkind.methods.threshold import for_share, rejected_share
from newkind.results import Prediction, Promise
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
    def calibrated(self) -> Calibrated | None:
        stored = self.checkpoint.arrays["calibration"]
        return from_arrays(Calibrated, stored) if stored else None

    @property
    def cuts(self) -> Floats | None:
        """Under a precision target, the confidence from which each class is answered."""
        return self.calibrated.cuts if self.calibrated else None

    @property
    def promise(self) -> Promise:
        if self.calibrated is None:
            return Promise("examples", self.checkpoint.policy.precision)
        return self.calibrated.promise(self.checkpoint.policy.precision, self.classes)

    @cached_property
    def threshold(self) -> float:
        """Below this score, an item looks like no class."""
        share = self.checkpoint.policy.reject_share
        if self.classifier is None:
            return np.inf
        if self.calibrated and (share is None or self.cuts is not None):
            return self.calibrated.calibration.threshold
        return for_share(self.classifier, share)

    @property
    def rejected(self) -> float | None:
        """The share of known items that it expects to reject, where the threshold decides."""
        if self.classifier is None or self.cuts is not None:
            return None
        return rejected_share(self.classifier, self.threshold)

    def scores(self, items: Encoded) -> Floats:
        if self.classifier is None:
            return np.zeros((len(items), 0), np.float32)
        return self.classifier.scores(items)

    def candidates(self, scores: Floats) -> Flags:
        """(items, classes): the classes that each item could be given."""
        if self.classifier is None or not len(scores):
            return np.zeros(scores.shape, bool)
        return self._calibration.candidates(scores)

    def given(self, scores: Floats) -> Flags:
        """(items, classes): the classes that each item is given. One that gets none is unknown."""
        if self.classifier is None or not len(scores):
            return np.zeros(scores.shape, bool)
        # The threshold always applies: checks cannot vouch for items unlike any of them.
        given = self._calibration.given(scores, self.threshold)
        if self.cuts is not None:
            given &= self._calibration.confidences(scores) >= self.cuts
        return given

    def predictions(self, scores: Floats) -> list[Prediction]:
        if self.classifier is None:
            return [Prediction(None, None, 0.0, 0.0) for _ in scores]
        confidences, classes = self._calibration.confidences(scores), self.classes
        labels: list[list[Label]] = [[] for _ in scores]
        rows, indices = self.given(scores).nonzero()
        order = np.argsort(-scores[rows, indices], kind="stable")
        for row, index in zip(rows[order].tolist(), indices[order].tolist(), strict=True):
            labels[row].append(classes[index])
        return [
            Prediction(
                own[0] if own else None, classes[best], chance, top, classes, row, tuple(own[1:])
            )
            for best, own, top, chance, row in zip(
                scores.argmax(axis=1).tolist(),
                labels,
                scores.max(axis=1).tolist(),
                confidences.max(axis=1).tolist(),
                confidences,
                strict=True,
            )
        ]

    @cached_property
    def _calibration(self) -> Calibration:
        if self.calibrated:
            return self.calibrated.calibration
        own = cast("Classifier", self.classifier).calibration
        return own.closed() if self.checkpoint.policy.reject_share == 0 else own
