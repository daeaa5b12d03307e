"""What replies hold, where the library's own results do not serve as they are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, TypeAdapter

from newkind import results
from newkind.evaluation.metrics import Evaluation, Figures
from newkind.items import Kind, for_json
from newkind.items.labels import Label
from newkind.items.records import Record
from newkind.server.bodies import Propose

TYPICAL = 6
BORDERLINE = 4
MOST_MISTAKES = 1000

Held = TypeVar("Held", results.Example, results.PooledItem, results.Check, results.Question)


def captioned(records: Iterable[Held]) -> list[Held]:
    """With each picture's name in its place. Its thumbnail has a route of its own."""
    return [replace(record, item=for_json(record.item)) for record in records]


def naming(revision: str | None) -> dict[str, str]:
    """The header of every reply that holds predictions."""
    return {"Newkind-Revision": revision} if revision else {}


class Refusal(BaseModel):
    error: str = Field(description="The cause, in one line.")


class Prediction(BaseModel):
    label: Label | None = Field(description="Null when the item is unknown.")
    labels: list[Label] = Field(description="All that apply, surest first. `label` is the first.")
    best: Label | None = Field(description="The likeliest class, even when unknown.")
    confidence: float = Field(description="The chance that `best` is right.")
    score: float = Field(description="Below the threshold, the item is unknown.")
    ranking: list[tuple[Label, float]]


class Predictions(BaseModel):
    predictions: list[Prediction]
    revision: str | None = Field(description="Of the model that predicted.")


class Similar(BaseModel):
    number: int
    item: str | Record
    label: Label | None
    labels: list[Label]
    similarity: float


class Word(BaseModel):
    text: str
    weight: float = Field(description="How much of the score is lost without it.")


class FieldEffect(BaseModel):
    name: str
    weight: float = Field(description="How much of the score is lost without it.")
    confidence: float = Field(description="How much of the confidence is.")
    words: list[Word]


class Explanation(Prediction):
    threshold: float | None
    least_confidence: float | None = Field(description="Under a precision, it decides instead.")
    read: str | dict[str, str] | None = Field(description="The text or fields, less wrapping.")
    fields: list[FieldEffect]
    examples: list[Similar]
    words: list[Word]


class Summary(BaseModel, from_attributes=True):
    id: int
    name: Label
    size: int
    keywords: list[str]
    new: bool = Field(description="False for new wordings of the class `name`.")
    nearest: Label | None


class Proposal(Summary):
    typical: list[results.PooledItem]
    borderline: list[results.PooledItem]

    @classmethod
    def of(cls, proposal: results.Proposal) -> Self:
        members = proposal.members
        return cls(
            **dict(Summary.model_validate(proposal)),
            typical=captioned(members[:TYPICAL]),
            borderline=captioned(members[TYPICAL:][-BORDERLINE:]),
        )


class Reshaped(BaseModel):
    proposals: list[Summary]
    replaced: list[Propose] = Field(description="Post each to /v1/proposals to take this back.")


class Mistake(Prediction):
    row: int = Field(description="From 1; in an estimate, the example's number.")
    item: str | Record
    truth: Label | None
    truths: list[Label]


@dataclass(frozen=True)
class Report(Figures):
    wrong: Annotated[list[Mistake], Field(description=f"The {MOST_MISTAKES:,} most confident.")]
    mislabelled: Annotated[list[int], Field(description="Rows whose label deserves a second look.")]

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        return TypeAdapter(cls).validate_python(evaluation.as_json(MOST_MISTAKES))


@dataclass
class Class:
    name: Label
    examples: int


@dataclass
class Day:
    day: date
    items: int
    unknown: int


@dataclass
class Deleted:
    deleted: int


@dataclass
class Status:
    name: str
    revision: str | None
    encoder: str | None
    kind: Kind | None
    fields: list[str]
    multi_label: bool
    method: str
    settings: dict[str, Any]
    memory: int | None
    keep_examples: bool
    relearns: Annotated[bool, Field(description="Whether it can estimate, and unlearn examples.")]
    threshold: float | None
    reject_share: float | None
    classes: int
    pooled: int
    unknown: int
    proposals: int
    checks: int
    promise: results.Promise
    collecting: bool
    discovering: bool
