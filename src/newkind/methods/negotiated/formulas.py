"""The paper's formulas, in its order. A code and an output are both rows of values in [0, 1]."""

import numpy as np
from scipy.linalg import hadamard
from scipy.special import expit

from newkind.arrays import Floats, Ints

UNDECIDED = 0.5
"""An output with this in every bit is equally far from all codes."""


def walsh(length: int) -> Floats:
    """(length, length). Any two rows differ in half of their bits."""
    return np.asarray(hadamard(length) > 0, np.float32)


def softened_sigmoid(values: Floats, softening: float) -> Floats:
    squashed: Floats = expit(values / softening)
    return squashed


def cross_entropies(targets: Floats, predictions: Floats) -> Floats:
    """(targets, predictions): the binary cross-entropy of each pair, as a mean over the bits."""
    sums: Floats = targets @ np.log(predictions).T + (1 - targets) @ np.log1p(-predictions).T
    return sums / -np.float32(targets.shape[1])


def nearest_free(means: Floats, book: Floats, taken: Ints, softening: float) -> Ints:
    """The row of `book` that each new class takes in turn, given its mean output."""
    # The usual roles are reversed: the output is the target, and the code predicts it.
    distances = cross_entropies(means, softened_sigmoid(book, softening))
    distances[:, taken] = np.inf
    rows = np.empty(len(means), np.int64)
    for turn, own in enumerate(distances):
        rows[turn] = own.argmin()
        distances[:, rows[turn]] = np.inf
    return rows


def negotiate(codes: Floats, outputs: Floats, rate: float | Floats) -> Floats:
    """The targets: part what the labels ask for, part what the network already says."""
    targets: Floats = (1 - rate) * codes + rate * outputs
    return targets


def next_rate(rate: float) -> float:
    """The rate m at which the next task's share, 1 - m, is what it leaves the last: m(1 - rate)."""
    return 1 / (2 - rate)


def nearness(outputs: Floats, codes: Floats, rate: float) -> Floats:
    """(items, codes): the squared Euclidean distance, turned round and put on a lasting scale.

    It is 0 for an undecided output, and 1 for one that has gone 1 - rate of the way from there to
    the code, which is as far as a negotiated target goes.
    """
    leans, ends = outputs - np.float32(UNDECIDED), codes - np.float32(UNDECIDED)
    # |end|^2 - |end - lean|^2, expanded: at a high rate the two are too close to subtract.
    gained = 2 * leans @ ends.T - np.square(leans).sum(axis=1, keepdims=True)
    scaled: Floats = gained / np.float32(codes.shape[1] * UNDECIDED**2 * (1 - rate**2))
    return scaled


def corrected(outputs: Floats, classes: Ints, codes: Floats, rate: float, ceiling: float) -> Floats:
    """Targets for what the paper does not foresee: more examples of a class learned before.

    Negotiating these would give the class one more share each time, until it took over its
    neighbours. Each gets instead the output that it has, with its nearness to every wrong code
    brought down to `ceiling`, and to the right one up to 1.
    """
    right = (np.arange(len(classes)), classes)
    wrong = nearness(outputs, codes, rate)
    wrong[right] = 0
    kept = ceiling / wrong.max(axis=1, keepdims=True, initial=ceiling)
    calmed = negotiate(np.full_like(outputs, UNDECIDED), outputs, kept)

    lacking = (1 - nearness(calmed, codes, rate)[right]).clip(0, 1)[:, None]
    return negotiate(codes[classes], calmed, 1 - (1 - rate) * lacking)
