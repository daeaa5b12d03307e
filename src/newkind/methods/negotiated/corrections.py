"""Targets for what the paper does not foresee: more examples of a class learned before.

Negotiating these would give the class one more share each time, until it took over its neighbours.
Each gets instead the output that it has, changed just enough to be answered rightly.
"""

import numpy as np

from newkind.arrays import Floats, Ints
from newkind.methods.negotiated.formulas import UNDECIDED, nearness, negotiate


def corrected(outputs: Floats, classes: Ints, codes: Floats, rate: float, ceiling: float) -> Floats:
    """Bring the nearness to every wrong code down to `ceiling`, and to the right one up to 1."""
    right = (np.arange(len(classes)), classes)
    wrong = nearness(outputs, codes, rate)
    wrong[right] = 0
    kept = ceiling / wrong.max(axis=1, keepdims=True, initial=ceiling)
    calmed = negotiate(np.full_like(outputs, UNDECIDED), outputs, kept)

    lacking = (1 - nearness(calmed, codes, rate)[right]).clip(0, 1)[:, None]
    return negotiate(codes[classes], calmed, 1 - (1 - rate) * lacking)
