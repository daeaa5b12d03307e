"""What an item is: checking what callers pass, cleaning texts and decoding pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from newkind.items.pictures import Picture
from newkind.items.records import Record, as_line, fields_of

Item = str | Record | Picture
Kind = Literal["text", "picture"]
"""A record is of the kind text."""
Id = str | int
"""The caller's own name for an item, such as a ticket number."""


def is_blank(item: Item) -> bool:
    if isinstance(item, str):
        return not item or item.isspace()
    return isinstance(item, dict) and not fields_of(item)


def kind_of(items: Sequence[Item]) -> Kind | None:
    """None where all are blank."""
    if Picture in map(type, items):
        return "picture"
    return None if all(map(is_blank, items)) else "text"


def texts_among(items: Sequence[Item]) -> list[str]:
    """The texts, and each text in the records."""
    return [
        text
        for item in items
        for text in (
            [item]
            if isinstance(item, str)
            else fields_of(item).values()
            if isinstance(item, dict)
            else ()
        )
    ]


def caption(item: Any) -> str:
    """An item in words: a text itself, a record's fields, or a picture's path or name."""
    if isinstance(item, dict):
        return as_line(item)
    if isinstance(item, str | Path):
        return str(item)
    return getattr(item, "name", "") or "(a picture)"


def for_json(item: Any) -> str | Record:
    """A text or a record as it is, and a picture's path or name."""
    return item if isinstance(item, dict) else caption(item)
