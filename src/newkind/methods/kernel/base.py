"""A full fit and its correction, as a model keeps them."""

from dataclasses import dataclass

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
