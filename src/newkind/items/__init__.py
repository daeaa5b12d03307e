"""What an item is: checking what callers pass, cleaning texts and decoding pictures."""

from collections.abc import Sequence
from typing import Literal

from newkind.items.pictures import Picture

Item = str | Picture
Kind = Literal["text", "picture"]
Id = str | int
"""The caller's own name for an item, such as a ticket number."""


def kind_of(items: Sequence[Item]) -> Kind | None:
    """None where all are blank."""
    if Picture in map(type, items):
        return "picture"
    return "text" if any(str(item).strip() for item in items) else None


def texts_among(items: Sequence[Item]) -> list[str]:
    return [item for item in items if isinstance(item, str)]
