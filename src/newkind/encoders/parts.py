"""The fields of many items, one a row, so that whole arrays of them can be weighed and summed."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.text.ngrams import ngram_vectors

FULL_SAY = 64  # bytes. In a record's one vector, a shorter field counts for less.

_CODE = re.compile(r"(?<![!-~])[!-~]*[0-9][!-~]*")


def say(text: str) -> int:
    """How much of a full say a text has. Ids, dates and amounts have none."""
    return min(len(_CODE.sub("", text[: 8 * FULL_SAY]).strip().encode()), FULL_SAY)


@dataclass(frozen=True)
class Parts:
    owners: Ints
    """The row of each one's item, rising. Every item has a part."""
    names: Sequence[str | None]
    """None for a plain text, which is one part."""
    vectors: Floats
    texts: Sequence[str]

    @cached_property
    def ngrams(self) -> csr_array:
        return ngram_vectors(self.texts)

    @cached_property
    def says(self) -> Floats:
        return np.array(list(map(say, self.texts)), np.float32)

    @cached_property
    def hashes(self) -> Ints:
        """Equal for the same value in the same field."""
        return np.frombuffer(b"".join(self.noise(row, 8) for row in range(len(self.texts))), "<i8")

    def noise(self, row: int, length: int) -> bytes:
        """Random bytes that depend on the field and its value alone. Model files rely on them."""
        value = f"{self.names[row]}\n{self.texts[row].casefold()}"
        return hashlib.shake_128(value.encode()).digest(length)

    def summing(self, weights: Floats) -> csr_array:
        """(items, parts): what adds up each item's parts with these weights."""
        return csr_array((weights.astype(np.float32), (self.owners, np.arange(len(weights)))))
