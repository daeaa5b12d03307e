"""Check what callers pass: items, labels, ids and times."""

import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import UTC, datetime
from typing import Any, TypeVar

from newkind.errors import InputError, Option
from newkind.items import Id, Item, caption, kind_of, texts_among
from newkind.items.cleaning import tidy
from newkind.items.labels import EMPTY, Label, Labels, folded
from newkind.items.pictures import Picture, is_picture
from newkind.items.records import MOST_FIELDS, Record, field_name
from newkind.items.times import as_time

LONGEST_TEXT = 1 << 20
LONGEST_LABEL = 500

Value = TypeVar("Value")


def as_items(items: Iterable[Any]) -> list[Item]:
    """Texts and records, or pictures. Among either, a missing value is a blank text."""
    shape: Sequence[int] = getattr(items, "shape", ())
    if len(shape) == 2 and hasattr(items, "columns"):
        items = _rows(items)
        shape = ()
    # A stack of pictures, but not one picture's rows.
    if len(shape) == 4 or (len(shape) == 3 and shape[2] not in (1, 3, 4)):
        items = list(items)
    places = itertools.count(1)
    checked = _each(items, "item", lambda item: _item(item, next(places)))
    if kind_of(checked) == "picture" and any(map(tidy, texts_among(checked))):
        raise InputError("the items are texts and pictures; a model takes one kind")
    return checked


def _rows(frame: Any) -> list[Any]:
    """Of pandas, Polars or Arrow."""
    names = list(getattr(frame, "column_names", frame.columns))
    if len(set(names)) < len(names):
        raise InputError("two of the data frame's columns have the same name")
    if hasattr(frame, "to_pylist"):
        return list(frame.to_pylist())
    return list(frame.to_dicts() if hasattr(frame, "to_dicts") else frame.to_dict("records"))


def as_texts(texts: Iterable[Any]) -> list[str]:
    if kind_of(checked := as_items(texts)) == "picture":
        raise InputError("the items must be texts, not pictures")
    return [caption(item) for item in checked]


def as_labels(labels: Iterable[Any], count: int, *, several: bool = False) -> list[Labels | None]:
    """For each item its classes, which are none for "no class"; None where its label is missing.

    None is "no class" in a list, and a missing value in a data frame's column.
    """
    none: Labels | None = None if hasattr(labels, "isna") or hasattr(labels, "is_null") else []
    if hasattr(labels, "to_list"):  # or Polars would give each list as a column of its own
        labels = labels.to_list()
    return _each(labels, "label", lambda one: none if one is None else _labels(one, several), count)


def _labels(given: Any, several: bool) -> Labels | None:
    if not isinstance(given, list | tuple | Set) and len(getattr(given, "shape", ())) != 1:
        return None if (label := as_label(given)) == EMPTY else [label]
    if not several:
        raise InputError(
            "a list of labels needs a model that was started with ", Option("multi_label", True)
        )
    found = [label for label in map(as_label, given) if label != EMPTY]
    return list({folded(label): label for label in reversed(found)}.values())[::-1]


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
    return _each(times, "time", lambda time: now if _missing(time) else as_time(time), count)


def as_keys(keys: Iterable[Any], noun: str) -> list[str | int]:
    """Texts or integers that point at something in the model."""
    return _each(keys, noun, _key)


def as_references(references: Iterable[Any], noun: str) -> list[Item | int]:
    """Items, or the model's numbers for them."""
    return _each(
        references,
        noun,
        lambda one: _item(one, 1) if is_picture(one) or isinstance(one, Mapping) else _key(one),
    )


def as_label(label: Any) -> Label:
    if _missing(label):
        return EMPTY
    if isinstance(label, str):
        return tidy(_text(label, LONGEST_LABEL))
    return _integer(label)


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
    if isinstance(item, Mapping):
        return _record(item)
    if _missing(item):
        return ""
    raise InputError(f"{_kind(item)} is not a text, a record or a picture")


def _record(given: Mapping[Any, Any]) -> Record:
    if len(given) > MOST_FIELDS:
        raise InputError(f"{len(given):,} fields are more than the limit of {MOST_FIELDS}")
    record: Record = {}
    for name, value in given.items():
        try:
            record[_text(str(name), LONGEST_LABEL)] = _field(value)
        except InputError as error:
            raise InputError(f"the field {name!r:.60}: ", error.message) from None
    if len(set(map(field_name, record))) < len(given):
        raise InputError("two of its fields have the same name, but for case or spacing")
    if (length := sum(len(one) for one in record.values() if isinstance(one, str))) > LONGEST_TEXT:
        raise InputError(f"{length:,} characters are more than the limit of {LONGEST_TEXT:,}")
    return record


def _field(value: Any) -> str | int | float | bool | None:
    """As JSON can hold it. A list, such as of tags, is one text."""
    value = value.tolist() if hasattr(value, "tolist") and not is_picture(value) else value
    if isinstance(value, str):
        return _text(value, LONGEST_TEXT)
    if is_picture(value) or isinstance(value, Mapping):
        raise InputError(f"{_kind(value)} is not a text, a number or a list of them")
    if isinstance(value, list | tuple):
        return ", ".join(str(one) for one in map(_field, value) if one is not None)
    if _missing(value):
        return None
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number else _text(str(value), LONGEST_TEXT)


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
