"""Scores, a threshold and confidences, all from the distance to the nearest code.

No unknown example is needed, and none is held out. The constants were chosen on dev rows.
"""

import numpy as np

from newkind.arrays import Floats
from newkind.methods.calibration import Calibration
from newkind.methods.negotiated.settings import Preset

LEAST_NEARNESS = 0.1  # so that a network that has learned nothing accepts nothing


def as_scores(nearness: Floats) -> Floats:
    """Between 0 and 1, in the same order. A logistic curve would round far-out values together."""
    centred = 2 * nearness - 1
    return np.asarray((1 + centred / np.hypot(centred, 1)) / 2, np.float32)


def reach(trained: Floats, examples: int) -> float:
    """How near a class's unseen items will come to its code, given how near its examples came."""
    return float(np.median(trained)) * examples / (examples + 7)


def nearness_needed(reached: Floats, preset: Preset) -> float:
    """Below this an item is unknown. `reached` holds each class's `reach`."""
    if not len(reached):
        return LEAST_NEARNESS
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = preset.strictness + 0.15 / len(reached)
    return max(share * float(np.median(reached)), LEAST_NEARNESS)


def calibration(reached: Floats, preset: Preset) -> Calibration:
    threshold = as_scores(np.array([nearness_needed(reached, preset)], np.float32))
    # More classes share the softmax, so the same lead must count for more.
    return Calibration(float(threshold[0]), preset.sharpness * max(len(reached), 1) ** 0.12)
