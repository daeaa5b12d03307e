"""From scores to a verdict and a confidence, set from held-out examples and no unknown ones."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np

from newkind.arrays import Flags, Floats, Ints, Key

LOWEST_THRESHOLD = 0.14  # unrelated items score up to about this beside a single example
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


def gains(sizes: Ints) -> Floats:
    """What lifts the scores of classes that are smaller than most, as every new class is."""
    levels = np.sqrt(sizes / (sizes + 100))  # about how a class's scores grow with its size
    lifts: Floats = (np.median(np.repeat(levels, sizes)) / levels).clip(1, 3).astype(np.float32)
    return lifts


def calibrate(
    leave_one_out: Floats,
    leave_group_out: Floats,
    class_indices: Ints,
    has_classmates: Flags,
    leave_class_out: Floats | None = None,
) -> Calibration:
    """Set both values from held-out scores, each (examples, classes).

    `leave_group_out` leaves out an example with its closest class-mates: authors write
    near-copies, and real traffic is further from them than they are from each other.
    `has_classmates` marks the examples whose `leave_one_out` can be right.
    `leave_class_out` shows how a new class would score.
    """
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = min(0.14, 0.3 * leave_one_out.shape[1] ** -0.3)
    low = float(np.quantile(leave_group_out.max(axis=1), share))
    threshold = 0.08 + 0.92 * low
    if leave_class_out is not None and len(leave_class_out):
        between = 0.65 * low + 0.38 * float(np.quantile(leave_class_out.max(axis=1), 0.9))
        trust = min(
            (leave_one_out.shape[1] - 1) / 8, 1
        )  # a few classes say little about the next one
        threshold += trust * (between - threshold)
    threshold = max(threshold, LOWEST_THRESHOLD)

    scores = leave_one_out[has_classmates]
    right = scores.argmax(axis=1) == class_indices[has_classmates]

    @cache
    def cost(sharpness: float) -> float:
        chance = Calibration(threshold, sharpness).confidences(scores).max(axis=1)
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
