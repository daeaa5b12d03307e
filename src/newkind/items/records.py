"""A record is an item of named fields, such as a ticket's subject, body and channel."""

from collections.abc import Mapping
from typing import Any

Record = dict[str, str | int | float | bool | None]

MOST_FIELDS = 64


def fields_of(record: Record) -> dict[str, str]:
    """The text of each field that is not blank. Names lose their case and are sorted."""
    texts = {field_name(name): _text(value) for name, value in record.items()}
    return {name: texts[name] for name in sorted(texts) if texts[name].strip()}


def field_name(name: str) -> str:
    return " ".join(name.split()).casefold()


def joined(fields: Mapping[str, str]) -> str:
    """One text for all of them. Short ones come first, so a subject stands before its body."""
    return " ".join(sorted(fields.values(), key=len))


def as_line(record: Record) -> str:
    """For a person, in the order in which it was given."""
    return " | ".join(text for value in record.values() if (text := _text(value)).strip())


def _text(value: Any) -> str:
    """As a file would spell it, so that an export reads back as the same record."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():  # a data frame's integers, beside a gap
        return str(int(value))
    return "" if value is None else str(value)
