"""What a model's calls return."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

import numpy as np

from newkind.arrays import Floats
from newkind.items import Id, for_json
from newkind.items.labels import Label
from newkind.plurals import counted

RANKED_IN_JSON = 5
HURT_SHOWN = 5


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


@dataclass(frozen=True, slots=True)
class Example:
    number: int
    """The model's own number for it."""
    item: Any
    """A text, a record, or a picture in the form in which it was given."""
    label: Label | None
    id: Id | None
    """The first of its `ids`."""
    time: datetime
    ids: list[Id]
    """Every id under which it was learned or collected."""
    labels: list[Label]
    """All its classes, of which `label` is the first."""


@dataclass(frozen=True, slots=True)
class PooledItem:
    number: int
    """The model's own number for it."""
    item: Any
    """A text, a record, or a picture in the form in which it was given."""
    id: Id | None
    time: datetime
    unknown: bool
    """False for the sample of items that are given a class. Discovery brings it up to date."""
    proposal: int | None
    label: Label | None
    """What it was answered when collected. Like `best`, it follows renames and merges."""
    best: Label | None
    confidence: float | None
    revision: str | None
    """Of the model that predicted it."""
    labels: list[Label]


@dataclass(frozen=True, slots=True)
class Check:
    number: int
    item: Any
    label: Label | None
    """None, or a label that the model lacks, should be answered with unknown."""
    id: Id | None
    time: datetime
    labels: list[Label]


@dataclass(frozen=True, slots=True)
class Question:
    number: int
    """Of the pooled item."""
    item: Any
    id: Id | None
    best: Label | None
    confidence: float
    check: bool
    """Whether it was drawn at random, to become a check and not an example."""
    choices: list[Label]
    """The likeliest classes, `best` first."""
    labels: list[Label]
    """What the model would answer now."""


@dataclass(frozen=True, slots=True)
class ClassTraffic:
    day: date
    label: Label | None
    """None for the unknown items."""
    items: int
    confidence: float | None
    """Their mean. None for the unknown items."""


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
            "items": [for_json(item) for item in self.items]
        }


@dataclass(frozen=True)
class Hurt:
    """A class whose checks are recognised less often after a change."""

    label: Label
    checks: int
    right_before: int
    right_after: int


@dataclass(frozen=True)
class Effect:
    """What a change did to the answers. A share is None where nothing shows it."""

    checks: int = 0
    """How many it was measured on."""
    answered_before: float | None = None
    answered_after: float | None = None
    precision_before: float | None = None
    """The share of the labels given to checks that are right."""
    precision_after: float | None = None
    hurt: list[Hurt] = field(default_factory=list)
    """Worst first."""
    pooled: int = 0
    """While checks are few, how many of the latest pooled items were predicted again."""
    changed: int = 0
    """How many of those got another answer."""
    rejected: float | None = None
    """After learning, the share of known items that the model expects to reject."""

    def __str__(self) -> str:
        said = []
        if self.answered_after is not None:
            now = _answers(self.answered_after, self.precision_after)
            was = self.answered_before is not None and _answers(
                self.answered_before, self.precision_before
            )
            before = f"; before, {was}" if was and was != now else ""
            said.append(f"Of {counted(self.checks, 'check')} it answers {now}{before}.")
        if self.hurt:
            worst = [
                f"{one.label!r} ({one.right_before} to {one.right_after} right of {one.checks})"
                for one in self.hurt[:HURT_SHOWN]
            ]
            more = f" and {len(self.hurt) - HURT_SHOWN} more" if len(self.hurt) > HURT_SHOWN else ""
            said.append(f"It hurt {', '.join(worst)}{more}.")
        if self.pooled:
            said.append(
                f"Of the latest {counted(self.pooled, 'pooled item')}, "
                f"{self.changed:,} changed their answer."
            )
        if self.rejected:
            said.append(f"It expects to reject about {self.rejected:.0%} of known items.")
        return " ".join(said)


def _answers(share: float, precision: float | None) -> str:
    return "none" if precision is None else f"{share:.1%} at {precision:.1%} precision"


@dataclass(frozen=True)
class Shortfall:
    """A precision that the checks cannot promise, so that the model does not answer."""

    label: Label | None
    """None for all classes that have no precision of their own."""
    precision: float
    more_checks: int | None
    """About how many more it takes. None if the model is not that precise."""

    def __str__(self) -> str:
        whose, them = (
            ("", "nothing") if self.label is None else (f" for {self.label!r}", "none of it")
        )
        remedy = "it is not that precise, and needs more examples or a lower target"
        if self.more_checks:
            remedy = f"it needs about {counted(self.more_checks, 'more check')}"
        target = f"{self.precision * 100:g}% precision{whose}"
        return f"It cannot promise {target}, and so answers {them}: {remedy}."


@dataclass(frozen=True)
class Promise:
    """What a model's confidence rests on, and the precision that it keeps."""

    source: Literal["examples", "pool", "checks"]
    precision: float | None = None
    classes: dict[Label, float] = field(default_factory=dict)
    """Those with a precision of their own."""
    answered: float | None = None
    """The share of the checks or the pool that it answers."""
    shortfalls: list[Shortfall] = field(default_factory=list)

    def __str__(self) -> str:
        said = f"Calibrated to the {self.source}"
        if self.source == "examples":
            said = "Not calibrated to real traffic"
        if self.answered:
            kept = f" at {self.precision * 100:g}% precision or more" if self.precision else ""
            said += f": it answers about {self.answered:.0%} of the traffic{kept}"
        own = ", ".join(f"{label!r} {share * 100:g}%" for label, share in self.classes.items())
        return " ".join([said + (f" ({own})." if own else "."), *map(str, self.shortfalls)])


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
    """Of `best` on the old classes: on the checks or, without any, estimated from the examples."""
    accuracy_after: float | None
    state: str
    """"undoable", "final" or "undone"."""
    effect: Effect | None = None

    def __str__(self) -> str:
        accuracy = ""
        refits = self.action not in ("checks", "calibrate", "threshold")
        if refits and self.accuracy_before is not None and self.accuracy_after is not None:
            basis = (
                "on the checks"
                if self.effect and self.effect.checks
                else "only estimated from the examples"
            )
            accuracy = (
                f"Accuracy on the old classes, {basis}: "
                f"{self.accuracy_before:.1%} before, {self.accuracy_after:.1%} after."
            )
        return " ".join(filter(None, [self.summary, accuracy, str(self.effect or "")]))


@dataclass(frozen=True)
class FieldEffect:
    name: str
    weight: float
    """How much of the score is lost without it."""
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
                {"name": one.name, "weight": one.weight, "words": _words(one.words)}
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


def _words(words: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"text": text, "weight": weight} for text, weight in words]


def finite(threshold: float) -> float | None:
    """JSON has no infinity, which is the threshold that rejects everything or nothing."""
    return threshold if math.isfinite(threshold) else None
