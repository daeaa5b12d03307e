"""Solve the sums for one weight a feature and class, and set the threshold from them alone."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Floats, Ints, Key, blocks
from newkind.encoders.encoded import Encoded
from newkind.methods import parameters
from newkind.methods.base import HeldOut
from newkind.methods.calibration import USUAL_SHARPNESS, Calibration
from newkind.methods.sums.features import LEVELS, features
from newkind.methods.sums.statistics import Sums
from newkind.methods.threshold import gains, levels

ROWS_A_BLOCK = 1024


@dataclass(frozen=True)
class SumsClassifier:
    classes: Annotated[Ints, Key("classes")]
    calibration: Annotated[Calibration, Key("calibration")]
    weights: Annotated[Floats, Key("weights")]
    """(features, classes)."""

    @property
    def held_out(self) -> HeldOut:
        return HeldOut.empty(len(self.classes))

    @property
    def known_scores(self) -> Floats:
        return np.zeros(0, np.float32)

    def scores(self, items: Encoded) -> Floats:
        scores = np.empty((len(items), len(self.classes)), np.float32)
        for block in blocks(len(items), ROWS_A_BLOCK):
            scores[block] = features(items[block]) @ self.weights
        return scores

    @classmethod
    def solve(cls, sums: Sums, classes: Ints) -> Self:
        """`classes` gives the order of the columns."""
        from scipy import linalg  # predicting never needs SciPy's solvers

        width = sums.totals.shape[1]
        # Overfitting peaks at as many examples as features. Well past that, less ridge is better.
        ridge = (
            parameters.TUNED.sums_ridge * LEVELS**2 * float(np.clip(2 * width / sums.count, 0.2, 1))
        )
        rows = np.searchsorted(sums.classes, classes)
        totals = sums.totals[rows].astype(np.float32).T

        system, _ = linalg.lapack.stpttr(width, sums.products.astype(np.float32))
        system[np.diag_indices(width)] += ridge
        factor = linalg.cholesky(system, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve((factor, False), totals, check_finite=False)

        # Generalised cross-validation: leave-one-out, with the mean leverage for each example's.
        inverse, _ = linalg.lapack.strtri(factor, overwrite_c=True)
        trace = np.einsum("ij,ij->", inverse, inverse, dtype=np.float64)
        leverage = (width - ridge * trace) / sums.count
        sizes = sums.sizes[rows]
        fitted = np.sum(weights * totals, dtype=np.float64) / sizes.sum()
        typical = float(1 - (1 - fitted) / (1 - leverage))

        lifts, threshold = _gains_and_threshold(typical, sizes, sums.sizes)
        weights = np.ascontiguousarray(weights * lifts)
        return cls(classes, Calibration(threshold, USUAL_SHARPNESS), weights)


def _gains_and_threshold(typical: float, sizes: Ints, all_sizes: Ints) -> tuple[Floats, float]:
    """`typical` is the mean score that an unseen item gets for its own class, before gains.

    Large classes raise it. Examples of no class, which only `all_sizes` has, do so half as much.
    """
    tuned = parameters.TUNED
    means = [np.average(levels(n, tuned.sums_half_size), weights=n) for n in (sizes, all_sizes)]
    typical *= float(np.median(levels(sizes, tuned.sums_half_size)) / np.sqrt(np.prod(means)))
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = min(tuned.most_sums_share, tuned.sums_share * len(sizes) ** -tuned.sums_decay)
    threshold = max(share * typical, tuned.lowest_threshold)
    lifts = gains(sizes, tuned.sums_half_size)
    return np.maximum(lifts, threshold / tuned.most_sums_share), threshold
