"""Scores, a threshold and confidences, all from the distance to the nearest code."""

import numpy as np

from newkind.arrays import Floats
from newkind.methods.calibration import Calibration

LEAST_NEARNESS = 0.1  # so that a network that has learned nothing accepts nothing


def as_scores(nearness: Floats) -> Floats:
    """Between 0 and 1, in the same order. A logistic curve would round far-out values together."""
    centred = 2 * nearness - 1
    scores: Floats = (1 + centred / np.hypot(centred, 1)) / 2
    return scores


def nearness_needed(reached: Floats) -> float:
    """Below this an item is unknown. `reached` is how near each class's examples came to it."""
    if not len(reached):
        return LEAST_NEARNESS
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = 0.6 * len(reached) ** -0.1
    return max(share * float(reached.mean()), LEAST_NEARNESS)


def calibration(reached: Floats) -> Calibration:
    threshold = as_scores(np.array([nearness_needed(reached)], np.float32))
    return Calibration(float(threshold[0]), 12.0)
