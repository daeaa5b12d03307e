"""From a record's fields to the one vector and the one row of n-grams that the kernel takes."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newkind.arrays import Floats, Key, unit
from newkind.encoders.parts import Parts

MOST_LIFT = 1.5
LAST_RESORT = 1e-3  # the weight of a field that counts only where the others are blank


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
    shortfalls: Annotated[Floats, Key("shortfalls")]
    """By what share the scores of known items must grow to make up for its being blank."""

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, str), *[np.zeros(0, np.float32)] * 5)

    @property
    def shares(self) -> dict[str, float]:
        """About what part of the likeness of two records is owed to each field."""
        text = (self.meaning + self.wording) * (self.says + LAST_RESORT)
        parts = (text / text.sum() + self.value) / (1 + self.value.sum())
        return dict(zip(self.names.tolist(), parts.tolist(), strict=True))

    def vectors(self, parts: Parts) -> Floats:
        """(items, width), of unit length."""
        weights = self.spread(self.meaning, parts, 1) * parts.says + LAST_RESORT
        vectors = unit(parts.summing(weights) @ parts.vectors)
        if not self.value.any():
            return vectors
        # Each value is a random direction of its own, so it is like itself and like nothing else.
        weights, width = self.spread(self.value, parts, 0), vectors.shape[1]
        rows = np.flatnonzero(weights)
        noise = b"".join(parts.noise(row, width) for row in rows.tolist())
        directions = unit(np.frombuffer(noise, np.uint8).reshape(-1, width) - np.float32(127.5))
        return unit(vectors + parts.summing(weights)[:, rows] @ directions)

    def ngrams(self, parts: Parts) -> csr_array:
        """(items, buckets), of unit length. A longer field counts for a little more."""
        ngrams = parts.ngrams
        weights = self.spread(self.wording, parts, 1) * np.sqrt(parts.says) + LAST_RESORT
        sums = parts.summing(weights * np.diff(ngrams.indptr) ** 0.25) @ ngrams
        lengths = np.sqrt((sums * sums).sum(axis=1))
        sums.data /= np.repeat(lengths, np.diff(sums.indptr))
        return sums

    def lifts(self, parts: Parts) -> Floats:
        """(items,): what makes up for the blank fields of a record that still has some text."""
        blank = 1 + self.shortfalls.sum()
        lifts = blank - parts.summing(self.spread(self.shortfalls, parts, 0)).sum(axis=1)
        has_text = parts.summing(self.spread(self.meaning, parts, 0)).sum(axis=1) > 0
        return np.where(has_text, np.minimum(lifts, MOST_LIFT), 1).astype(np.float32)

    def spread(self, weights: Floats, parts: Parts, otherwise: float) -> Floats:
        """(parts,): the weight of each one's field."""
        by_name = dict(zip(self.names.tolist(), weights.tolist(), strict=True))
        return np.array([by_name.get(name, otherwise) for name in parts.names], np.float32)
