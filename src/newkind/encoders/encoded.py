"""Items as methods and discovery see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.text.ngrams import ngram_vectors


@dataclass(frozen=True)
class Encoded:
    vectors: Floats
    """(items, width), of unit length."""
    texts: Sequence[str] | None = None
    """None for items that are not texts."""

    @cached_property
    def ngrams(self) -> csr_array:
        """(items, buckets). Items that are not texts have no buckets."""
        if not self.texts:
            return csr_array((len(self), 0), dtype=np.float32)
        return ngram_vectors(self.texts)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Ints | slice) -> "Encoded":
        if self.texts is None:
            return Encoded(self.vectors[rows])
        if isinstance(rows, slice):
            return Encoded(self.vectors[rows], self.texts[rows])
        return Encoded(self.vectors[rows], [self.texts[row] for row in rows.tolist()])

    def __add__(self, other: "Encoded") -> "Encoded":
        if not len(self) or not len(other):
            return self if len(self) else other
        vectors = np.concatenate([self.vectors, other.vectors])
        if self.texts is None or other.texts is None:
            return Encoded(vectors)
        return Encoded(vectors, [*self.texts, *other.texts])
