"""A prediction, and what lies behind it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from newkind.arrays import Floats
from newkind.items import for_json
from newkind.items.labels import Label
from newkind.results.contents import Example

RANKED_IN_JSON = 5


@dataclass(slots=True)
class Prediction:
    label: Label | None
    """The class, or None when the item is unknown."""
    best: Label | None
    """The likeliest class even when unknown. None for a blank item or a model with no class."""
    confidence: float
    """The chance that `best` is right."""
    score: float
    """How well the item fits `best`. Below the model's threshold, it is unknown."""
    _classes: Sequence[Label] = field(default=(), repr=False, compare=False)
    _confidences: Floats | None = field(default=None, repr=False, compare=False)
    _others: Sequence[Label] = field(default=(), repr=False)

    @property
    def labels(self) -> list[Label]:
        """The classes that apply, surest first. In a plain model, one or none."""
        return [] if self.label is None else [self.label, *self._others]

    @property
    def ranking(self) -> list[tuple[Label, float]]:
        """Every class with its confidence, likeliest first."""
        return self.top(len(self._classes))

    def top(self, count: int) -> list[tuple[Label, float]]:
        if self._confidences is None:
            return []
        order = np.argsort(-self._confidences, kind="stable")[:count]
        labels = [self._classes[column] for column in order.tolist()]
        return list(zip(labels, self._confidences[order].tolist(), strict=True))

    def as_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "labels": self.labels,
            "best": self.best,
            "confidence": round(self.confidence, 4),
            "score": round(self.score, 4),
            "ranking": [[label, round(chance, 4)] for label, chance in self.top(RANKED_IN_JSON)],
        }


@dataclass(frozen=True)
class FieldEffect:
    name: str
    weight: float
    """How much of the score is lost without it."""
    confidence: float
    """How much of the confidence is. A category moves this, as it only ranks the classes."""
    words: list[tuple[str, float]]


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    threshold: float
    """The score that the item needed to be known."""
    examples: list[tuple[Example, float]]
    """The most similar examples of the best class and of others, each with its cosine."""
    words: list[tuple[str, float]]
    """Parts of the text, in order, each with how much of the score is lost without it.
    Empty for a picture."""
    least_confidence: float | None = None
    """Under a precision target, the confidence that `best` needed as well."""
    read: str | dict[str, str] | None = None
    """What the model read of the text, or of each of a record's fields."""
    fields: list[FieldEffect] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return self.prediction.as_json() | {
            "threshold": finite(self.threshold),
            "least_confidence": self.least_confidence,
            "read": self.read,
            "fields": [
                {
                    "name": one.name,
                    "weight": one.weight,
                    "confidence": one.confidence,
                    "words": _words(one.words),
                }
                for one in self.fields
            ],
            "examples": [
                {
                    "number": one.number,
                    "item": for_json(one.item),
                    "label": one.label,
                    "labels": one.labels,
                    "similarity": cosine,
                }
                for one, cosine in self.examples
            ],
            "words": _words(self.words),
        }


def _words(words: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"text": text, "weight": weight} for text, weight in words]


def finite(threshold: float) -> float | None:
    """JSON has no infinity, which is the threshold that rejects everything or nothing."""
    return threshold if math.isfinite(threshold) else None
