"""From scores to a confidence, fitted to held-out examples."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np

from newkind.arrays import Floats, Ints, Key

USUAL_SHARPNESS = 12.0


@dataclass(frozen=True)
class Calibration:
    threshold: Annotated[float, Key("threshold")]
    """An item whose top score is below this is unknown."""
    sharpness: Annotated[float, Key("sharpness")]
    """The inverse temperature of the softmax that gives confidences."""

    def threshold_for(self, reject_share: float | None, held_out: Floats) -> float:
        """The threshold that rejects this share of held-out examples; for None, the own one."""
        if reject_share == 0:
            return -np.inf
        if reject_share is None or not len(held_out):
            return self.threshold
        return float(np.quantile(held_out.max(axis=1), reject_share))

    def confidences(self, scores: Floats) -> Floats:
        """(items, classes): the chance that each class is right. The rest is "none of them"."""
        # Without rival classes, "none" alone can lower a confidence, so it then stands higher.
        none = self.threshold * (1 + 1 / scores.shape[1]) / 2
        top = np.maximum(scores.max(axis=1, keepdims=True), np.float32(none))
        # Where all scores are low they are also close, and the same lead means more.
        sharpness = self.sharpness / np.sqrt(np.maximum(top, np.float32(self.threshold)))
        odds = np.exp(sharpness * (scores - top))
        total = odds.sum(axis=1, keepdims=True) + np.exp(sharpness * (none - top))
        confidences: Floats = odds / total
        return confidences


def calibrate(threshold: float, held_out: Floats, class_indices: Ints) -> Calibration:
    """Fit the confidence to examples' leave-one-out scores, (examples, classes)."""
    right = held_out.argmax(axis=1) == class_indices

    @cache
    def cost(sharpness: float) -> float:
        chance = Calibration(threshold, sharpness).confidences(held_out).max(axis=1)
        # Squared error: under log loss, a few mislabelled examples would blunt every confidence.
        return float(
            np.square(chance - right).sum() + 1.5 * np.log(sharpness / USUAL_SHARPNESS) ** 2
        )

    # The cost has one valley, so a search needs only a few of the candidates.
    steps = np.geomspace(4, 48, 25).tolist()
    best = bisect_left(
        range(len(steps) - 1), True, key=lambda n: cost(steps[n]) <= cost(steps[n + 1])
    )
    return Calibration(threshold, steps[best])
