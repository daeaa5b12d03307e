"""A full fit and its correction, as a model keeps them."""

from dataclasses import dataclass

import numpy as np

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods.kernel.similarity import Expansion


@dataclass(frozen=True)
class Base:
    expansion: Expansion
    word_share: float
    numbers: Ints
    """The examples that it was fitted to."""
    columns: Ints
    digests: Ints | None
    classes: Ints
    panel: Ints
    """The numbers of the examples that the two held-out scores are for."""
    alone: Floats
    estranged: Floats
    strangers: Floats
    """Some examples' scores, had their whole class not been learned."""


@dataclass(frozen=True)
class Correction:
    expansion: Expansion
    mixing: Floats
    """(the expansion's columns, classes). It needs no more columns than it has examples."""

    def __call__(self, items: Encoded) -> Floats:
        return self.expansion(items) @ self.mixing


def spread(scores: Floats, columns: Ints, count: int) -> Floats:
    """The base's scores in the columns where its classes now stand, with zeros for newer ones."""
    if len(columns) == count and (np.diff(columns) == 1).all():
        return scores
    wider = np.zeros((len(scores), count), np.float32)
    wider[:, columns] = scores
    return wider
