"""The score below which an item is unknown, set from held-out examples and no unknown ones."""

import numpy as np

from newkind.arrays import Floats, Ints

LOWEST_THRESHOLD = 0.14  # unrelated items score up to about this beside a single example


def gains(sizes: Ints) -> Floats:
    """What lifts the scores of classes that are smaller than most, as every new class is."""
    levels = np.sqrt(sizes / (sizes + 100))  # about how a class's scores grow with its size
    lifts: Floats = (np.median(np.repeat(levels, sizes)) / levels).clip(1, 3).astype(np.float32)
    return lifts


def from_held_out(leave_group_out: Floats, leave_class_out: Floats) -> float:
    """A threshold between two kinds of held-out scores, each (examples, classes).

    `leave_group_out` leaves out an example with its closest class-mates: authors write
    near-copies, and real traffic is further from them than they are from each other.
    `leave_class_out` shows how a new class would score.
    """
    classes = leave_group_out.shape[1]
    # The fewer the classes, the more of the world is unknown, and the more rejecting pays.
    share = min(0.14, 0.3 * classes**-0.3)
    low = float(np.quantile(leave_group_out.max(axis=1), share))
    threshold = 0.08 + 0.92 * low
    if len(leave_class_out):
        between = 0.65 * low + 0.38 * float(np.quantile(leave_class_out.max(axis=1), 0.9))
        trust = min((classes - 1) / 8, 1)  # a few classes say little about the next one
        threshold += trust * (between - threshold)
    return max(threshold, LOWEST_THRESHOLD)
