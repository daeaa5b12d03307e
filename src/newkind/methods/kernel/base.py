"""A full fit and its correction, as a model keeps them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from newkind.arrays import Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.kernel.ranking import Ranking
from newkind.methods.kernel.similarity import Expansion


@dataclass(frozen=True)
class Base:
    expansion: Annotated[Expansion, Key("expansion")]
    ranking: Annotated[Ranking | None, Key("ranking")]
    numbers: Annotated[Ints, Key("numbers")]
    """The examples that it was fitted to."""
    class_indices: Annotated[Ints, Key("columns")]
    digests: Annotated[Ints | None, Key("digests")]
    classes: Annotated[Ints, Key("classes")]
    hashes: Annotated[Ints, Key("hashes")]
    """Of the examples' vectors."""
    distinct_shares: Annotated[Floats, Key("distinct_shares")]
    """(classes,): what is left of each if near-copies count as one."""
    validation: Annotated[Ints, Key("panel")]
    """The numbers of the examples that the next three arrays are for."""
    copies: Annotated[Floats, Key("copies")]
    """How many near-copies each has in its class, itself included."""
    leave_one_out: Annotated[Floats, Key("alone")]
    leave_group_out: Annotated[Floats, Key("estranged")]
    leave_class_out: Annotated[Floats, Key("strangers")]
    """Some examples' scores, had their whole class not been learned."""


@dataclass(frozen=True)
class Edits:
    """How a training set differs from the one that its base was fitted to."""

    recent: Annotated[Ints, Key("recent")]
    """The numbers of the examples that were added or relabelled."""
    relabelled: Annotated[Ints, Key("relabelled")]
    former_numbers: Annotated[Ints, Key("former_numbers")]
    former_indices: Annotated[Ints, Key("former_indices")]
    """For each of the relabelled, its number and its class in the base."""
    former_classes: Annotated[Ints, Key("former_classes")]


@dataclass(frozen=True)
class Correction:
    expansion: Annotated[Expansion, Key("expansion")]
    mixing: Annotated[Floats, Key("mixing")]
    """(the expansion's columns, classes). It needs no more columns than it has examples."""

    def __call__(self, items: Encoded) -> Floats:
        return self.expansion(items) @ self.mixing


@dataclass(frozen=True)
class Lookup:
    """The examples that have a class, by the hashes of their vectors."""

    hashes: Annotated[Ints, Key("hashes")]
    """In rising order."""
    class_indices: Annotated[Ints, Key("class_indices")]

    def find(self, vectors: Floats, most: int) -> tuple[Ints, Ints]:
        """The rows that are examples, once for each of at most so many classes, and the classes."""
        hashes = hashed(vectors)
        firsts = np.searchsorted(self.hashes, hashes)
        counts = np.searchsorted(self.hashes, hashes, "right") - firsts
        rows, ranks = np.nonzero(np.arange(min(most, counts.max(initial=0))) < counts[:, None])
        return rows, self.class_indices[firsts[rows] + ranks]


def hashed(vectors: Floats) -> Ints:
    """Equal for vectors that are the same as a model stores them."""
    factors = np.full(vectors.shape[1], 0x5851F42D4C957F2D).cumprod()  # they wrap round
    hashes: Ints = np.einsum("ij,j->i", vectors.astype(np.float16).view(np.int16), factors)
    return hashes


def spread(scores: Floats, class_indices: Ints, count: int) -> Floats:
    """The base's scores in the columns where its classes now stand, with zeros for newer ones."""
    if len(class_indices) == count and (np.diff(class_indices) == 1).all():
        return scores
    wider = np.zeros((len(scores), count), np.float32)
    wider[:, class_indices] = scores
    return wider
