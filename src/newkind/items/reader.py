"""What a model reads of an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from newkind.items import Item, texts_among
from newkind.items.cleaning import tidy
from newkind.items.pictures import Picture
from newkind.items.reading import find_templates, read
from newkind.items.records import fields_of

Reading = str | dict[str, str]
"""A text as it is read, or a record's fields."""


@dataclass(frozen=True)
class Reader:
    templates: frozenset[int] = frozenset()
    """Hashes of the lines that a model's first items shared."""
    whole: bool = False
    """Wrapping and all, as models of format 1 do until they are rebuilt."""

    @classmethod
    def of(cls, first_items: Sequence[Item]) -> Self:
        return cls(find_templates(texts_among(first_items)))

    def __call__(self, item: Item) -> Reading | Picture:
        if isinstance(item, dict):
            return {name: self.text(text) for name, text in fields_of(item).items()}
        return self.text(item) if isinstance(item, str) else item

    def text(self, text: str) -> str:
        return tidy(text) if self.whole else read(text, self.templates)
