"""What a model's calls return."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np

from newkind.arrays import Floats
from newkind.items import Id
from newkind.items.labels import Label
from newkind.items.pictures import caption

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
            "best": self.best,
            "confidence": round(self.confidence, 4),
            "score": round(self.score, 4),
            "ranking": [[label, round(chance, 4)] for label, chance in self.top(RANKED_IN_JSON)],
        }


@dataclass(frozen=True, slots=True)
class Example:
    number: int
    """The model's own number for it."""
    item: Any
    """A text, or a picture in the form in which it was given."""
    label: Label | None
    id: Id | None
    """The first of its `ids`."""
    time: datetime
    ids: list[Id]
    """Every id under which it was learned or collected."""


@dataclass(frozen=True, slots=True)
class PooledItem:
    number: int
    """The model's own number for it."""
    item: Any
    """A text, or a picture in the form in which it was given."""
    id: Id | None
    time: datetime
    unknown: bool
    """False for the sample of items that were given a class."""
    proposal: int | None


@dataclass(frozen=True)
class Proposal:
    id: int
    name: Label
    keywords: list[str]
    new: bool
    """False where the items look like new wordings of the class `name`."""
    nearest: Label | None
    """The known class that is most like the items."""
    size: int
    members: list[PooledItem] = field(repr=False)
    """Most typical first."""

    @property
    def items(self) -> list[Any]:
        return [member.item for member in self.members]

    @property
    def ids(self) -> list[Id | None]:
        """The caller's id of each item."""
        return [member.id for member in self.members]

    def as_json(self) -> dict[str, Any]:
        names = ("id", "name", "size", "keywords", "new", "nearest", "items", "ids")
        return {name: getattr(self, name) for name in names} | {
            "items": [caption(item) for item in self.items]
        }


@dataclass(frozen=True)
class Change:
    """An entry in a model's history."""

    number: int | None
    """None when the call found nothing to change."""
    time: datetime
    action: str
    summary: str
    counts: dict[str, int]
    """The figures in the summary, by name."""
    accuracy_before: float | None
    """Estimated on the examples that the model held both before and after."""
    accuracy_after: float | None
    state: str
    """"undoable", "final" or "undone"."""

    def __str__(self) -> str:
        if self.accuracy_before is None or self.accuracy_after is None:
            return self.summary
        return (
            f"{self.summary} Estimated accuracy on the old classes: "
            f"{self.accuracy_before:.1%} before, {self.accuracy_after:.1%} after."
        )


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

    def as_json(self) -> dict[str, Any]:
        return self.prediction.as_json() | {
            "threshold": finite(self.threshold),
            "examples": [
                {
                    "number": one.number,
                    "item": caption(one.item),
                    "label": one.label,
                    "similarity": cosine,
                }
                for one, cosine in self.examples
            ],
            "words": [{"text": text, "weight": weight} for text, weight in self.words],
        }


@dataclass(frozen=True)
class Island:
    """A class, a proposal, or like unknowns that are in no proposal. Places run from 0 to 1."""

    kind: Literal["class", "proposal", "unknown"]
    name: Label | None
    proposal: int | None
    size: int
    x: float
    y: float
    points: list[tuple[float, float, str, int]]
    """A sample of its items: x, y, the start of the text or the picture's name, and its number."""


def finite(threshold: float) -> float | None:
    """JSON has no infinity, which is the threshold that rejects everything or nothing."""
    return threshold if math.isfinite(threshold) else None
