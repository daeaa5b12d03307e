"""All that is kept of the examples: sums of their features, and of the features' products."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newkind.arrays import Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS
from newkind.methods.sums.features import features

FEWEST_EXAMPLES = 5  # the sum of fewer is too much like each of them


@dataclass(frozen=True)
class Sums:
    products: Annotated[NDArray[np.signedinteger[Any]], Key("products")]
    """The upper triangle of features' features, over all examples, packed as LAPACK packs it."""
    count: Annotated[float, Key("count")]
    """How many examples that is."""
    classes: Annotated[Ints, Key("classes")]
    """Class numbers in rising order. NO_CLASS may be one."""
    sizes: Annotated[Ints, Key("sizes")]
    totals: Annotated[Ints, Key("totals")]
    """(classes, features)."""

    @classmethod
    def of(cls, batches: Iterable[tuple[Encoded, Ints]]) -> "Sums":
        """Sum one or more batches of items, each item with its class number."""
        from scipy.linalg import blas, lapack

        products, parts = None, []
        for items, numbers in batches:
            rows = features(items).astype(np.float64)
            products = blas.dsyrk(1.0, rows.T, 1.0, products, overwrite_c=True)
            parts.append(_by_class(numbers, np.ones(len(rows), np.int64), rows.astype(np.int64)))
        classes, sizes, totals = _by_class(*map(np.concatenate, zip(*parts, strict=True)))
        packed, _ = lapack.dtrttp(products)
        return cls(_narrowed(packed), float(sizes.sum()), classes, sizes, totals)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            _narrowed(np.add(self.products, other.products, dtype=np.int64)),
            self.count + other.count,
            *_by_class(
                np.concatenate([self.classes, other.classes]),
                np.concatenate([self.sizes, other.sizes]),
                np.concatenate([self.totals, other.totals]),
            ),
        )

    def merged(self, numbers: Iterable[int], into: int) -> "Sums":
        renumbered = np.where(np.isin(self.classes, list(numbers)), into, self.classes)
        classes, sizes, totals = _by_class(renumbered, self.sizes, self.totals)
        return replace(self, classes=classes, sizes=sizes, totals=totals)

    def without(self, number: int) -> "Sums":
        """The class's share of the products cannot be taken out: it now counts for no class."""
        stay = self.classes != number
        return replace(
            self, classes=self.classes[stay], sizes=self.sizes[stay], totals=self.totals[stay]
        )

    def discreet(self) -> "Sums":
        """Without the total of the examples of no class, while they are too few."""
        few = (self.classes == NO_CLASS) & (self.sizes < FEWEST_EXAMPLES)
        return self.without(NO_CLASS) if few.any() else self


def _by_class(numbers: Ints, sizes: Ints, totals: Ints) -> tuple[Ints, Ints, Ints]:
    order = np.argsort(numbers)
    classes, firsts = np.unique(numbers[order], return_index=True)
    return classes, np.add.reduceat(sizes[order], firsts), np.add.reduceat(totals[order], firsts)


def _narrowed(products: NDArray[Any]) -> NDArray[np.signedinteger[Any]]:
    """In the fewest bytes that hold them. No product is further from zero than the largest."""
    return products.astype(np.min_scalar_type(-int(products.max()) - 1))
