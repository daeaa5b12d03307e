"""What a model holds: its items, proposals, traffic and map."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from newkind.items import Id, for_json
from newkind.items.labels import Label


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
