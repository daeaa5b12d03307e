"""Solve kernel ridge regression, exactly or on a bounded number of centres.

A ridge fit is linear in its targets Y: fitted = S Y. Leaving a group g of examples out would give
them the scores `Y_g - inverse((I - S)_gg) residuals_g`, so held-out scores need no second fit.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from newkind import progress
from newkind.arrays import Floats, Ints, blocks
from newkind.encoders.encoded import Encoded
from newkind.methods.kernel.similarity import Expansion, Kernel, Similarity

MOST_CENTRES = 4096
JITTER = 1e-3  # keeps the bounded system solvable when two centres are the same item
NOBODY = -1


class Fit(ABC):
    expansion: Expansion
    targets: sparse.csr_array

    @abstractmethod
    def _leftover(self, rows: Ints) -> tuple[Floats, Floats]:
        """(I - S) among these rows, and their residuals."""

    def _own(self, rows: Ints) -> Ints:
        """(rows, any): all that must go for each of these examples to leave no trace."""
        return rows[:, None]

    def held_out(self, groups: Ints) -> tuple[Floats, Floats]:
        """Scores of each group's first example: without itself, and without its whole group.

        `groups` is (groups, most members), padded with NOBODY.
        """
        own = self._own(groups[:, 0])
        groups = np.hstack([own, groups[:, 1:]])
        scores = np.stack([self.targets[groups[:, 0]].toarray()] * 2)
        for block in blocks(len(groups), 256):
            present = groups[block] != NOBODY
            members = np.where(present, groups[block], groups[block, :1])
            rows, places = np.unique(members, return_inverse=True)
            leftover, residuals = self._leftover(rows)
            systems = np.where(
                present[:, :, None] & present[:, None, :],
                leftover[places[:, :, None], places[:, None, :]],
                np.eye(groups.shape[1], dtype=np.float32),
            )
            for left_out, size in zip(scores, (own.shape[1], groups.shape[1]), strict=True):
                firsts = np.linalg.inv(systems[:, :size, :size])[:, 0] * present[:, :size]
                left_out[block] -= np.einsum("gm,gmc->gc", firsts, residuals[places[:, :size]])
        return scores[0], scores[1]

    def leave_one_out(self, rows: Ints | None = None) -> Floats:
        """Scores of these examples, or of all, each without itself."""
        rows = np.arange(self.targets.shape[0]) if rows is None else rows
        return self.held_out(rows[:, None])[0]

    def without(self, rows: Ints) -> Floats:
        """Scores of these examples, had none of them been learned."""
        leftover, residuals = self._leftover(rows)
        scores: Floats = self.targets[rows].toarray() - np.linalg.solve(leftover, residuals)
        return scores


class ExactFit(Fit):
    """weights = H Y, where H = inverse(K + ridge I). Then I - S = ridge H."""

    def __init__(
        self, items: Encoded, targets: sparse.csr_array, similarity: Similarity, ridge: float
    ) -> None:
        kernel, self._ridge = Kernel(items, similarity), ridge
        system = kernel.among_centres()
        system[np.diag_indices(len(items))] += self._ridge
        # The transpose is the same matrix, in the order that lets LAPACK work in place.
        factor = linalg.cholesky(system.T, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve((factor, False), targets.toarray(), check_finite=False)
        self._kernel, self._factor = kernel, factor
        self.targets = targets
        self.expansion = kernel.expansion(weights)

    def leave_one_out_as(self, altered: Encoded) -> Floats:
        """Scores of a variant of each example, had that example not been learned."""
        values, weights = self._kernel(altered), self.expansion.weights
        leftover, _ = self._leftover(np.arange(len(altered)))
        own = np.einsum("ij,ij->i", values, leftover) / leftover.diagonal()
        return np.asarray(values @ weights - own[:, None] * weights)

    @cached_property
    def _upper_inverse(self) -> Floats:
        inverse: Floats = linalg.lapack.spotri(self._factor, overwrite_c=True)[0]
        return inverse

    def _leftover(self, rows: Ints) -> tuple[Floats, Floats]:
        upper = self._upper_inverse[np.ix_(rows, rows)]
        return self._ridge * (upper + np.triu(upper, 1).T), self._ridge * self.expansion.weights[
            rows
        ]


class BoundedFit(Fit):
    """Nystrom: every example is a target, but only some are centres, so cost is linear in them.

    weights = inverse(M) K' Y, where K = k(examples, centres), M = K'K + ridge k(centres, centres).
    Then S = K inverse(M) K'. M is ill-conditioned, so it is kept in double precision.
    """

    def __init__(
        self, items: Encoded, targets: sparse.csr_array, similarity: Similarity, ridge: float
    ) -> None:
        self._items, self.targets = items, targets
        with progress.task("Learning", len(items)) as advance:
            self._centres = _choose_centres(items, targets, similarity, ridge)
            centres = items[self._centres]
            self._kernel = Kernel(centres, similarity)
            system = (ridge * self._kernel.among_centres()).astype(np.float64).T
            system[np.diag_indices(len(centres))] += ridge * JITTER
            sums = np.zeros((targets.shape[1], len(centres)))
            for block in blocks(len(items), 2048):
                values = self._kernel(items[block]).astype(np.float64)
                system = linalg.blas.dsyrk(1.0, values.T, 1.0, system, overwrite_c=True)
                sums += targets[block].T @ values
                advance(len(values))
        factor = linalg.cholesky(system, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve((factor, False), sums.T, check_finite=False)
        self._factor = factor.astype(np.float32)  # its condition is only the root of M's
        self.expansion = self._kernel.expansion(weights.astype(np.float32))

    def _own(self, rows: Ints) -> Ints:
        """An example's centre goes too, or its neighbours would raise a peak just where it lies."""
        centres = np.full(len(self._items), NOBODY)
        centres[self._centres] = len(self._items) + np.arange(len(self._centres))
        return np.stack([rows, centres[rows]], axis=1)

    def _leftover(self, rows: Ints) -> tuple[Floats, Floats]:
        """The rows rise. One past the examples stands for a centre, whose weight is held at 0."""
        is_example = rows < len(self._items)
        examples, centres = rows[is_example], rows[~is_example] - len(self._items)
        picks = centres[:, None] == np.arange(len(self._centres))
        values = np.vstack([self._kernel(self._items[examples]), picks])
        half = linalg.solve_triangular(self._factor, values.T, trans="T", check_finite=False)
        residuals = -values @ self.expansion.weights
        residuals[is_example] += self.targets[examples].toarray()
        return np.diag(is_example) - half.T @ half, residuals


def fit(items: Encoded, targets: sparse.csr_array, similarity: Similarity, ridge: float) -> Fit:
    """`items` must be in a shuffled order; `targets` is (items, classes)."""
    return (ExactFit if len(items) <= MOST_CENTRES else BoundedFit)(
        items, targets, similarity, ridge
    )


def _choose_centres(
    items: Encoded, targets: sparse.csr_array, similarity: Similarity, ridge: float
) -> Ints:
    """Half at random, then the examples that a fit to that half explains worst."""
    half = MOST_CENTRES // 2
    pilot = ExactFit(items[:half], targets[:half], similarity, ridge).expansion
    errors = np.concatenate(
        [
            np.square(pilot(items[block]) - targets[block].toarray()).sum(axis=1)
            for block in blocks(len(items), 8192)
        ]
    )
    errors[:half] = np.inf
    return np.argsort(-errors, kind="stable")[:MOST_CENTRES]
