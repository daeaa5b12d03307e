"""Items as methods and discovery see them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints, unit
from newkind.encoders.parts import Parts, say
from newkind.encoders.text.ngrams import ngram_vectors
from newkind.items.pictures import Picture
from newkind.items.reader import Reading
from newkind.items.records import joined

Row = TypeVar("Row")


class Field(NamedTuple):
    vector: Floats
    text: str


@dataclass(frozen=True)
class Encoded:
    vectors: Floats
    """(items, width), of unit length. A record's is a blend of its fields'."""
    texts: Sequence[str] | None = None
    """As they are read, with a record's fields joined. None for pictures and bare vectors."""
    fields: Sequence[Mapping[str, Field]] | None = None
    """Each item's, by name, and none for a plain text. None where no item is a record."""

    @classmethod
    def of(
        cls, items: Sequence[Reading | Picture], encode: Callable[[Sequence[Any]], Floats]
    ) -> Self:
        """Items as they have been read. None is blank."""
        readings = [item for item in items if not isinstance(item, Picture)]
        if dict not in map(type, readings):
            return cls(encode(items), [str(text) for text in readings] or None)
        parts = [[item] if isinstance(item, str) else list(item.values()) for item in readings]
        distinct = list(
            dict.fromkeys(text for texts in parts for text in texts)
        )  # categories recur
        known = dict(zip(distinct, encode(distinct), strict=True))
        says = {text: np.float32(say(text) or 0.001) for text in distinct}
        blends = unit(
            np.array([sum(says[text] * known[text] for text in texts) for texts in parts])
        )
        return cls(
            np.array(
                [
                    known[one] if isinstance(one, str) else blend
                    for one, blend in zip(readings, blends, strict=True)
                ]
            ),
            [one if isinstance(one, str) else joined(one) for one in readings],
            [
                {} if isinstance(one, str) else {n: Field(known[t], t) for n, t in one.items()}
                for one in readings
            ],
        )

    @cached_property
    def ngrams(self) -> csr_array:
        """(items, buckets). Items that are not texts have no buckets."""
        if not self.texts:
            return csr_array((len(self), 0), dtype=np.float32)
        return ngram_vectors(self.texts)

    @cached_property
    def parts(self) -> Parts:
        """Only where some item is a record."""
        rows = zip(self.fields or (), self.vectors, self.texts or (), strict=True)
        owners, names, vectors, texts = zip(
            *(
                (row, name, *field)
                for row, (fields, vector, text) in enumerate(rows)
                for name, field in fields.items() or [(None, (vector, text))]
            ),
            strict=True,
        )
        return Parts(np.array(owners), names, np.stack(vectors), texts)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Ints | slice) -> "Encoded":
        return Encoded(self.vectors[rows], _some(self.texts, rows), _some(self.fields, rows))

    def __add__(self, other: "Encoded") -> "Encoded":
        if not len(self) or not len(other):
            return self if len(self) else other
        vectors = np.concatenate([self.vectors, other.vectors])
        if self.texts is None or other.texts is None:
            return Encoded(vectors)
        fields = None
        if self.fields or other.fields:
            fields = [one for side in (self, other) for one in side.fields or [{}] * len(side)]
        return Encoded(vectors, [*self.texts, *other.texts], fields)


def _some(values: Sequence[Row] | None, rows: Ints | slice) -> Sequence[Row] | None:
    if values is None:
        return None
    return values[rows] if isinstance(rows, slice) else [values[row] for row in rows.tolist()]
