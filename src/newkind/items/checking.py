"""Check and tidy what callers pass: items, labels, ids and times."""

import hashlib
import itertools
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import UTC, date, datetime
from typing import Any, Literal, TypeGuard, TypeVar

from newkind.errors import InputError
from newkind.items.pictures import Picture, is_picture

Item = str | Picture
Kind = Literal["text", "picture"]
Label = str | int
Id = str | int
"""The caller's own name for an item, such as a ticket number."""

LONGEST_TEXT = 1 << 20
LONGEST_LABEL = 500
EMPTY = ""

Value = TypeVar("Value")


def as_items(items: Iterable[Any]) -> list[Item]:
    """All texts or all pictures. Among either, a missing value is a blank text."""
    shape: Sequence[int] = getattr(items, "shape", ())
    # A stack of pictures, but not one picture's rows.
    if len(shape) == 4 or (len(shape) == 3 and shape[2] not in (1, 3, 4)):
        items = list(items)
    places = itertools.count(1)
    checked = _each(items, "item", lambda item: _item(item, next(places)))
    if kind_of(checked) == "picture" and any(map(tidy, texts_among(checked))):
        raise InputError("the items are texts and pictures; a model takes one kind")
    return checked


def as_texts(texts: Iterable[Any]) -> list[str]:
    if kind_of(checked := as_items(texts)) == "picture":
        raise InputError("the items must be texts, not pictures")
    return texts_among(checked)


def kind_of(items: Sequence[Item]) -> Kind | None:
    """None where all are blank."""
    if Picture in map(type, items):
        return "picture"
    return "text" if any(map(tidied, items)) else None


def texts_among(items: Sequence[Item]) -> list[str]:
    return [item for item in items if isinstance(item, str)]


def as_labels(labels: Iterable[Any], count: int) -> list[Label | None]:
    """None is "no class"; a missing value is EMPTY, and so is a data frame's null."""
    none = EMPTY if hasattr(labels, "isna") or hasattr(labels, "is_null") else None
    return _each(labels, "label", lambda label: none if label is None else as_label(label), count)


def check_share(share: float | None) -> None:
    """Of known items that may be rejected."""
    if share is not None and not 0 <= share < 1:
        raise InputError(f"the share must be at least 0 and below 1, such as 0.05, not {share}")


def as_ids(ids: Iterable[Any] | None, count: int) -> list[Id | None]:
    return [None] * count if ids is None else _each(ids, "id", _id, count)


def as_times(times: Iterable[Any] | None, count: int) -> list[float]:
    """Seconds since 1970. A missing time is now, and one without a zone is UTC."""
    now = datetime.now(UTC).timestamp()
    if times is None:
        return [now] * count
    return _each(times, "time", lambda time: now if _missing(time) else _time(time), count)


def as_keys(keys: Iterable[Any], noun: str) -> list[str | int]:
    """Texts or integers that point at something in the model."""
    return _each(keys, noun, _key)


def as_references(references: Iterable[Any], noun: str) -> list[Item | int]:
    """Items, or the model's numbers for them."""
    return _each(references, noun, lambda one: Picture.of(one) if is_picture(one) else _key(one))


def as_label(label: Any) -> Label:
    if _missing(label):
        return EMPTY
    if isinstance(label, str):
        return tidy(_text(label, LONGEST_LABEL))
    return _integer(label)


def typed(labels: Sequence[Label | None], classes: Sequence[Label]) -> list[Label | None]:
    """Labels in the type of a model's classes. A CSV file or a form cannot tell 7 from "7"."""
    if {type(label) for label in classes or labels if label not in (None, EMPTY)} != {int}:
        return [label if label is None else str(label) for label in labels]
    return [int(label) if _spells_integer(label) else label for label in labels]


def typed_name(name: Label, classes: Sequence[Label]) -> Label:
    [label] = typed([name], classes)
    return name if label is None else label


def tidy(text: str) -> str:
    """The text without the differences that nobody sees: accents' encoding and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tidied(item: Item) -> Item:
    """An item as an encoder gets it. A blank one is then false."""
    return tidy(item) if isinstance(item, str) else item


def digest(item: Item) -> int:
    """Equal for items that are the same once tidied."""
    if isinstance(item, Picture):
        return item.digest
    hashed = hashlib.blake2b(tidy(item).encode(), digest_size=8).digest()
    return int.from_bytes(hashed, signed=True)


def styled_like(name: str, classes: Iterable[Label]) -> str:
    """A suggested name with underscores for spaces, where that is how the classes are named."""
    names = [str(label) for label in classes]
    joined = sum("_" in one and " " not in one for one in names)
    return name.replace(" ", "_") if joined > sum(" " in one for one in names) else name


def folded(label: Label) -> str:
    """Equal for labels that name the same class."""
    return tidy(str(label)).casefold()


def spoken(label: str) -> str:
    """A label as words: "LostCard" and "lost_card" give "lost card"."""
    return tidy(re.sub(r"(?<=[a-z])(?=[A-Z])|[_./-]", " ", label)).lower() or label


def _each(
    values: Iterable[Any], noun: str, convert: Callable[[Any], Value], count: int | None = None
) -> list[Value]:
    if (
        isinstance(values, str | bytes | Mapping | Set)
        or not isinstance(values, Iterable)
        or len(getattr(values, "shape", (0,))) != 1
    ):
        raise InputError(f"{noun}s must be a list or one column, not {_kind(values)}")
    converted: list[Value] = []
    try:
        for value in values:
            converted.append(convert(value))
    except InputError as error:
        raise InputError(f"{noun} {len(converted) + 1}: ", error.message) from None
    if count is not None and len(converted) != count:
        raise InputError(f"got {count} items but {len(converted)} {noun}s; give one for each item")
    return converted


def _spells_integer(label: Label | None) -> TypeGuard[str]:
    return isinstance(label, str) and bool(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", label.strip()))


def _kind(value: Any) -> str:
    shape = getattr(value, "shape", None)
    return f"a {type(value).__name__}" + (f" of shape {shape}" if shape else "")


def _missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, numbers.Real):
        return not isinstance(value, int) and math.isnan(value)
    return value is None or str(value) in ("<NA>", "NaT")


def _key(key: Any) -> str | int:
    return _text(key, LONGEST_TEXT) if isinstance(key, str) else _integer(key)


def _item(item: Any, place: int) -> Item:
    if isinstance(item, str):
        return _text(item, LONGEST_TEXT)
    if is_picture(item):
        return Picture.of(item, place)
    if _missing(item):
        return EMPTY
    raise InputError(f"{_kind(item)} is not a text or a picture")


def _text(text: str, longest: int) -> str:
    if len(text) > longest:
        raise InputError(f"{len(text):,} characters are more than the limit of {longest:,}")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"character {error.start + 1} is not valid Unicode") from None
    return str(text)


def _integer(value: Any) -> int:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not abs(value) < 2**63 or value % 1:
        raise InputError(f"{str(value)[:40]} is neither a string nor a 64-bit integer")
    return int(value)


def _id(value: Any) -> Id | None:
    """What is not an integer, such as a UUID, is kept as its text."""
    if _missing(value):
        return None
    try:
        return _integer(value)
    except InputError:
        return _text(str(value), LONGEST_LABEL)


def _time(value: Any) -> float:
    try:
        if isinstance(value, numbers.Real):
            moment = datetime.fromtimestamp(float(value), UTC)
        elif isinstance(value, datetime):
            moment = value
        else:
            text = value.isoformat() if isinstance(value, date) else str(value).strip()
            moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC).timestamp()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{str(value)[:40]} is not a time such as 2027-01-31T09:30") from None
