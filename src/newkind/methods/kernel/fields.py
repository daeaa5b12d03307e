"""From a record's fields to the one vector and the one row of n-grams that the kernel takes."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints, Key, unit
from newkind.encoders.encoded import FULL_SAY, Encoded

LAST_RESORT = 1e-3  # the weight of a field that counts only where the others are blank

_CODE = re.compile(r"(?<![!-~])[!-~]*[0-9][!-~]*")


def say(text: str) -> int:
    """How much of a full say a text has, in bytes. Ids, dates and amounts have none."""
    return min(len(_CODE.sub("", text[: 8 * FULL_SAY]).strip().encode()), FULL_SAY)


@dataclass(frozen=True)
class Parts:
    """The fields of some items, one a row. A plain text is one field with no name."""

    items: int
    owners: Ints
    names: list[str | None]
    encoded: Encoded
    says: Floats

    @classmethod
    def of(cls, items: Encoded) -> Self:
        owners, names, vectors, texts = zip(
            *(
                (row, name, vector, text)
                for row, (fields, whole) in enumerate(
                    zip(items.fields or (), items.texts or (), strict=True)
                )
                for name, (vector, text) in fields.items() or [(None, (items.vectors[row], whole))]
            ),
            strict=True,
        )
        says = np.array(list(map(say, texts)), np.float32)
        return cls(len(items), np.array(owners), [*names], Encoded(np.stack(vectors), texts), says)

    @cached_property
    def values(self) -> list[bytes]:
        """Equal for the same value in the same field."""
        pairs = zip(self.names, self.encoded.texts or (), strict=True)
        return [f"{name}\n{text.casefold()}".encode() for name, text in pairs]

    @cached_property
    def hashes(self) -> Ints:
        return np.frombuffer(b"".join(hashlib.shake_128(v).digest(8) for v in self.values), "<i8")

    def summing(self, weights: Floats) -> csr_array:
        """(items, parts): what adds up each item's parts with these weights."""
        entries = (weights.astype(np.float32), (self.owners, np.arange(len(weights))))
        return csr_array(entries, shape=(self.items, len(weights)))


@dataclass(frozen=True)
class FieldWeights:
    """How much each field counts. One that is not named counts as its length suggests."""

    names: Annotated[NDArray[np.str_], Key("names")]
    meaning: Annotated[Floats, Key("meaning")]
    wording: Annotated[Floats, Key("wording")]
    value: Annotated[Floats, Key("value")]
    """Of the exact value, beside 1 for the meaning of all fields together."""
    says: Annotated[Floats, Key("says")]
    """The mean `say` of each among the examples."""

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, str), *[np.zeros(0, np.float32)] * 4)

    @property
    def shares(self) -> dict[str, float]:
        """About what part of the likeness of two records is owed to each field."""
        text = (self.meaning + self.wording) * (self.says + LAST_RESORT)
        parts = (text / text.sum() + self.value) / (1 + self.value.sum())
        return dict(zip(self.names.tolist(), parts.tolist(), strict=True))

    def vectors(self, parts: Parts) -> Floats:
        """(items, width), of unit length."""
        weights = self.spread(self.meaning, parts, 1) * parts.says + LAST_RESORT
        vectors = unit(parts.summing(weights) @ parts.encoded.vectors)
        if not self.value.any():
            return vectors
        # Each value is a random direction of its own, so it is like itself and like nothing else.
        weights, width = self.spread(self.value, parts, 0), vectors.shape[1]
        rows = np.flatnonzero(weights)
        noise = b"".join(hashlib.shake_128(parts.values[row]).digest(width) for row in rows)
        directions = unit(np.frombuffer(noise, np.uint8).reshape(-1, width) - np.float32(127.5))
        return unit(vectors + parts.summing(weights)[:, rows] @ directions)

    def ngrams(self, parts: Parts) -> csr_array:
        """(items, buckets), of unit length. A longer field counts for a little more."""
        ngrams = parts.encoded.ngrams
        weights = self.spread(self.wording, parts, 1) * np.sqrt(parts.says) + LAST_RESORT
        sums = parts.summing(weights * np.diff(ngrams.indptr) ** 0.25) @ ngrams
        lengths = np.sqrt((sums * sums).sum(axis=1))
        sums.data /= np.repeat(lengths, np.diff(sums.indptr))
        return sums

    def spread(self, weights: Floats, parts: Parts, otherwise: float) -> Floats:
        """(parts,): the weight of each one's field."""
        by_name = dict(zip(self.names.tolist(), weights.tolist(), strict=True))
        return np.array([by_name.get(name, otherwise) for name in parts.names], np.float32)
