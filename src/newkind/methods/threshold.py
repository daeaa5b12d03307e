"""The score below which an item is unknown, set from held-out examples and no unknown ones."""

import numpy as np

from newkind.arrays import Floats, Ints
from newkind.methods import parameters


def gains(sizes: Ints) -> Floats:
    """What lifts the scores of classes that are smaller than most, as every new class is."""
    levels = np.sqrt(sizes / (sizes + parameters.TUNED.half_size))
    lifts = np.median(np.repeat(levels, sizes)) / levels
    return np.asarray(lifts.clip(1, parameters.TUNED.most_gain), np.float32)


def from_held_out(leave_group_out: Floats, leave_class_out: Floats) -> float:
    """A threshold between two kinds of held-out scores, each (examples, classes).

    `leave_group_out` leaves out an example with its closest class-mates: authors write
    near-copies, and real traffic is further from them than they are from each other.
    `leave_class_out` shows how a new class would score.
    """
    tuned, classes = parameters.TUNED, leave_group_out.shape[1]
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = min(tuned.most_quantile, tuned.known_quantile * classes**-tuned.quantile_decay)
    low = float(np.quantile(leave_group_out.max(axis=1), share))
    threshold = tuned.pull + (1 - tuned.pull) * low
    if len(leave_class_out):
        high = float(np.quantile(leave_class_out.max(axis=1), tuned.new_quantile))
        between = tuned.known_weight * low + tuned.new_weight * high
        # A few classes say little about the next one.
        trust = min((classes - 1) / (tuned.trusted_classes - 1), 1)
        threshold += trust * (between - threshold)
    return max(threshold, tuned.lowest_threshold)
