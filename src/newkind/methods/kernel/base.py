"""A full fit, as a model keeps it."""

from dataclasses import dataclass

from newkind.arrays import Floats, Ints
from newkind.methods.kernel.similarity import Expansion


@dataclass(frozen=True)
class Base:
    expansion: Expansion
    word_share: float
    numbers: Ints
    """The examples that it was fitted to."""
    classes: Ints
    panel: Ints
    """The numbers of the examples that the two held-out scores are for."""
    alone: Floats
    estranged: Floats
    strangers: Floats
    """Some examples' scores, had their whole class not been learned."""
