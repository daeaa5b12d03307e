"""What requests may hold."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from fastapi import Path, Query
from fastapi.exceptions import RequestValidationError
from pydantic import (
    AfterValidator,
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
)

from newkind.items.checking import LONGEST_LABEL
from newkind.items.pictures import PictureFile
from newkind.items.records import MOST_FIELDS

MOST_ITEMS = 10_000
MOST_NUMBERS = 200_000

Number = Annotated[int, Field(ge=0, lt=2**53)]
Name = Annotated[str, Field(max_length=LONGEST_LABEL)] | int
Choice = Annotated[str, Field(min_length=1, max_length=100)]
_FEW = Field(max_length=MOST_ITEMS, fail_fast=True)
Texts = Annotated[list[str], _FEW]
Names = Annotated[list[Name], _FEW]
NamesOrNone = Annotated[list[Name | None], _FEW]
Numbers = Annotated[list[Number], Field(max_length=MOST_NUMBERS, fail_fast=True)]
Labels = Name | Names | None
LabelsOfEach = Annotated[list[Labels], _FEW]
Value = str | bool | int | float | None
Record = Annotated[
    dict[str, Value | Annotated[list[Value], _FEW]],
    Field(max_length=MOST_FIELDS, description="Named fields, such as a subject and a body."),
]
References = Annotated[list[str | Number | Record], _FEW]

Limit = Annotated[int, Query(ge=0, le=1000)]
Offset = Annotated[int, Query(ge=0, lt=2**53)]
Share = Annotated[float, Query(ge=0, le=1, description="Drawn at random, to become checks.")]
InPath = Annotated[int, Path(ge=0, lt=2**53)]

Shape = TypeVar("Shape", bound=BaseModel)


def parsed(shape: type[Shape], content: bytes) -> Shape:
    """For a route that takes other content types too."""
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        faults = [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from error


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Trial(BaseModel, extra="forbid"):
    """The query of a change. A misspelled `dry_run` must not make it for real."""

    dry_run: bool = Field(False, description="Reply as usual, and change nothing.")


class Picture(Body):
    image: Base64Bytes = Field(strict=False, description="The picture's file, in Base64.")
    name: str = Field("", max_length=LONGEST_LABEL, description="Such as birds/owl.jpg.")


def _as_file(picture: Picture) -> PictureFile:
    return PictureFile(picture.image, picture.name)


def _kind(item: object) -> str:
    if not isinstance(item, dict):
        return "text"
    return "picture" if "image" in item and item.keys() <= {"image", "name"} else "record"


if TYPE_CHECKING:
    Item = str | Record | PictureFile  # what validation gives
else:
    _NO_PICTURE = {"not": {"required": ["image"], "propertyNames": {"enum": ["image", "name"]}}}
    Item = Annotated[
        Annotated[str, Tag("text")]
        | Annotated[Record, Field(json_schema_extra=_NO_PICTURE), Tag("record")]
        | Annotated[Picture, AfterValidator(_as_file), Tag("picture")],
        Discriminator(_kind),
    ]


class Items(Body):
    items: Annotated[list[Item], _FEW] = Field(examples=[["my parcel never came"]])
    ids: NamesOrNone | None = Field(None, description="Your own id for each item.")
    times: Annotated[list[str | float | None], _FEW] | None = Field(
        None, description="For each item, ISO 8601 or seconds since 1970. Default: now."
    )


class Predict(Items):
    collect: bool = Field(True, description="False keeps these items out of the pool.")


class Labelled(Items):
    labels: LabelsOfEach = Field(description="For each item a class, a list of them, or null.")


class Learning(BaseModel):
    closed: bool = Field(False, description="The classes cover everything, so reject nothing.")
    many_classes: bool = Field(False, description="Allow thousands of one-example classes.")


class Learn(Labelled, Learning):
    pass


class Evaluate(Body):
    items: Annotated[list[Item], _FEW]
    labels: LabelsOfEach = Field(description="Labels that the model lacks count as unknown.")


class Explain(Body):
    item: Item


class Discover(Body):
    granularity: float = Field(1, ge=0.1, le=10, description="2 looks for twice as many groups.")
    grouping: Choice | None = Field(None, description="ward or birch. Default: the method's own.")
    naming: Choice | None = Field(None, description="meaning or singlerank. Default: likewise.")


class Proposals(Body):
    proposals: Numbers = Field(description="Their ids.")


class Accept(Proposals):
    name: Name | None = Field(None, description="A new or old class. Default: each one's name.")
    without: Numbers = Field([], description="Numbers of items that stay in the pool.")


class Named(Body):
    name: Name


class Pooled(Body):
    pooled: Numbers = Field(description="Numbers of pooled items.")


class Propose(Named, Pooled):
    keywords: list[Annotated[str, Field(max_length=LONGEST_LABEL)]] = Field([], max_length=100)
    nearest: Name | None = None


class Rename(Body):
    old: Name
    new: Name


class Merge(Body):
    names: Names
    into: Name = Field(description="A new or old class.")


class Relabel(Body):
    examples: References = Field(description="Each as it was given, or by number.")
    label: Labels = Field(description="A class, a list of them, or null for none.")


class Forget(Body):
    name: Name | None = Field(None, description="A whole class.")
    examples: References = Field([], description="Each as it was given, or by number.")
    pooled: References = Field([], description="Each as it was given, or by number.")
    ids: Names = Field([], description="All that has one of your own ids.")
    erase: bool = Field(False, description="Wipe it from the file. This ends all undo so far.")


class Threshold(Body):
    reject_share: float | None = Field(description="Of known items. Null lets the model choose.")


class Calibrate(Body):
    precision: float | None = Field(None, description="Answer only as much as keeps this share.")
    classes: dict[str, float] = Field({}, max_length=MOST_ITEMS, description="Their own precision.")


class Describe(Body):
    classes: dict[str, str | None] = Field(
        max_length=MOST_ITEMS,
        description="Each name with its description, or null.",
        examples=[{"refund": "wants money back", "late_delivery": None}],
    )


class RemoveChecks(Body):
    checks: References = Field(description="Each as it was given, or by number.")
    erase: bool = Field(False, description="Wipe them from the file. This ends all undo so far.")


class LabelPool(Pooled):
    labels: LabelsOfEach = Field(description="For each a class, a list of them, or null.")
    learn: bool = Field(False, description="Make no checks: for corrections that a person picked.")


class Undo(Body):
    change: Number | None = Field(None, description="Refuse unless this is the last change.")


class Rebuild(Body):
    encoder: Literal["english", "multilingual"]


class Expire(Body):
    days: float = Field(ge=0, le=100_000)
