"""Fit a whole lesson, and score some of its examples as if they had not been learned."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS, Lesson
from newkind.methods.kernel.base import Base
from newkind.methods.kernel.ridge import ExactFit, Fit, fit

ALWAYS_REFIT = 2000  # up to this many examples, a full fit is quick
WORD_SHARE, HIGH_WORD_SHARE = 0.3, 1.0
PANEL = 2000  # examples held out to calibrate and to estimate accuracy
NEAR_COPY = 0.95  # cosine
CLOSE_MATES = 3  # left out with an example, besides its near-copies
MOST_MATES = 15
STRANGER_BUDGET = 5000  # examples whose classes are left out whole
STRANGERS_A_CLASS = 50


def fit_base(lesson: Lesson) -> Base:
    panel = np.flatnonzero(lesson.columns != NO_CLASS)[:PANEL]
    items = lesson.items[:]
    word_share = _word_share(lesson, items)
    solved = fit(*_problem(lesson, items), word_share)
    return Base(
        solved.expansion,
        word_share,
        *(lesson.numbers, lesson.columns, lesson.digests, lesson.classes, lesson.numbers[panel]),
        *solved.held_out(_with_closest_mates(lesson, items.vectors, panel)),
        _strangers(solved, lesson),
    )


def _strangers(solved: Fit, lesson: Lesson) -> Floats:
    """Leave out one class after another, as many as are cheap, in their shuffled order."""
    members = solved.targets.tocsc()  # unlike the lesson, the targets include the names
    scores, budget = [np.zeros((0, len(lesson.classes)), np.float32)], STRANGER_BUDGET
    for column in dict.fromkeys(lesson.columns[lesson.columns != NO_CLASS].tolist()):
        rows = np.sort(members.indices[members.indptr[column] : members.indptr[column + 1]])
        if len(rows) <= min(budget, PANEL):
            scores.append(solved.without(rows)[:STRANGERS_A_CLASS])
            budget -= max(len(rows), STRANGERS_A_CLASS)
    return np.concatenate(scores)


def hold_out_all(lesson: Lesson) -> Floats:
    items = lesson.items[:]
    solved = fit(*_problem(lesson, items), _word_share(lesson, items))
    return solved.held_out(np.arange(len(lesson))[:, None])[0]


def _word_share(lesson: Lesson, items: Encoded) -> float:
    """Words count for more where the encoder is weak, if there are the examples to show it."""
    if len(lesson) <= ALWAYS_REFIT or items.texts is None:
        return WORD_SHARE
    items, columns = items[:ALWAYS_REFIT], lesson.columns[:ALWAYS_REFIT]

    def accuracy(word_share: float) -> float:
        solved = ExactFit(items, one_hot(columns, len(lesson.classes)), word_share)
        alone, _ = solved.held_out(np.arange(len(items))[:, None])
        return float(np.mean(alone.argmax(axis=1) == columns))

    gain = accuracy(HIGH_WORD_SHARE) - accuracy(WORD_SHARE)
    return HIGH_WORD_SHARE if gain >= 0.005 else WORD_SHARE


def _problem(lesson: Lesson, items: Encoded) -> tuple[Encoded, csr_array]:
    """Items and their targets. While examples are few, each class's name is one more."""
    columns = lesson.columns
    if len(items) <= ALWAYS_REFIT and (names := lesson.names()):
        items, columns = items + names, np.concatenate([columns, np.arange(len(names))])
    return items, one_hot(columns, len(lesson.classes))


def _with_closest_mates(lesson: Lesson, vectors: Floats, rows: Ints) -> Ints:
    """Each row, then its near-copies and its next few class-mates, padded with -1."""
    groups = np.full((len(rows), 1 + MOST_MATES), -1)
    groups[:, 0] = rows
    for column in np.unique(lesson.columns[rows]):
        members = np.flatnonzero(lesson.columns == column)[: 2 * PANEL]
        places = np.flatnonzero(lesson.columns[rows] == column)
        cosines = vectors[rows[places]] @ vectors[members].T
        cosines[rows[places, None] == members] = -np.inf
        counts = (cosines > NEAR_COPY).sum(axis=1) + min((len(members) + 1) // 4, CLOSE_MATES)
        nearest = members[np.argsort(-cosines)[:, : min(MOST_MATES, len(members) // 2)]]
        width = nearest.shape[1]
        groups[places, 1 : 1 + width] = np.where(np.arange(width) < counts[:, None], nearest, -1)
    return groups[:, (groups >= 0).any(axis=0)]


def one_hot(columns: Ints, count: int) -> csr_array:
    """An example of no class is a row of zeros."""
    rows = np.flatnonzero(columns != NO_CLASS)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, columns[rows])), shape=(len(columns), count))
