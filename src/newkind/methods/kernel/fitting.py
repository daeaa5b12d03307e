"""What to fit to a lesson: all of it, or a correction for its few recent examples."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS, Lesson
from newkind.methods.kernel.base import Base
from newkind.methods.kernel.ridge import ExactFit, Fit, fit
from newkind.methods.kernel.similarity import Expansion

ALWAYS_REFIT = 2000  # up to this many examples, a full fit is quick
WORD_SHARE, HIGH_WORD_SHARE = 0.3, 1.0
PANEL = 2000  # examples held out to calibrate and to estimate accuracy
MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
NEAR_COPY = 0.95  # cosine
CLOSE_MATES = 3  # left out with an example, besides its near-copies
MOST_MATES = 15
STRANGER_BUDGET = 5000  # examples whose classes are left out whole
STRANGERS_A_CLASS = 50


def fit_base(lesson: Lesson) -> Base:
    panel = np.flatnonzero(lesson.columns != NO_CLASS)[:PANEL]
    word_share = _word_share(lesson)
    solved = fit(*_problem(lesson), word_share)
    return Base(
        *(solved.expansion, word_share, lesson.numbers, lesson.classes, lesson.numbers[panel]),
        *solved.held_out(_with_closest_mates(lesson, panel)),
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
    solved = fit(*_problem(lesson), _word_share(lesson))
    return solved.held_out(np.arange(len(lesson.items))[:, None])[0]


def _word_share(lesson: Lesson) -> float:
    """Words count for more where the encoder is weak, if there are the examples to show it."""
    if len(lesson.items) <= ALWAYS_REFIT or lesson.items.texts is None:
        return WORD_SHARE
    items, columns = lesson.items[:ALWAYS_REFIT], lesson.columns[:ALWAYS_REFIT]

    def accuracy(word_share: float) -> float:
        solved = ExactFit(items, _one_hot(columns, len(lesson.classes)), word_share)
        alone, _ = solved.held_out(np.arange(len(items))[:, None])
        return float(np.mean(alone.argmax(axis=1) == columns))

    gain = accuracy(HIGH_WORD_SHARE) - accuracy(WORD_SHARE)
    return HIGH_WORD_SHARE if gain >= 0.005 else WORD_SHARE


def _problem(lesson: Lesson) -> tuple[Encoded, csr_array]:
    """Items and their targets. While examples are few, each class's name is one more."""
    items, columns = lesson.items, lesson.columns
    if len(items) <= ALWAYS_REFIT and (names := lesson.names()):
        items, columns = items + names, np.concatenate([columns, np.arange(len(names))])
    return items, _one_hot(columns, len(lesson.classes))


def _with_closest_mates(lesson: Lesson, rows: Ints) -> Ints:
    """Each row, then its near-copies and its next few class-mates, padded with -1."""
    groups = np.full((len(rows), 1 + MOST_MATES), -1)
    groups[:, 0] = rows
    for column in np.unique(lesson.columns[rows]):
        members = np.flatnonzero(lesson.columns == column)[: 2 * PANEL]
        places = np.flatnonzero(lesson.columns[rows] == column)
        cosines = lesson.items.vectors[rows[places]] @ lesson.items.vectors[members].T
        cosines[rows[places, None] == members] = -np.inf
        counts = (cosines > NEAR_COPY).sum(axis=1) + min((len(members) + 1) // 4, CLOSE_MATES)
        nearest = members[np.argsort(-cosines)[:, : min(MOST_MATES, len(members) // 2)]]
        width = nearest.shape[1]
        groups[places, 1 : 1 + width] = np.where(np.arange(width) < counts[:, None], nearest, -1)
    return groups[:, (groups >= 0).any(axis=0)]


def extends(lesson: Lesson, base: Base) -> bool:
    """Whether the lesson is the base's examples and a few more."""
    recent = len(lesson.numbers) - len(base.numbers)
    return (
        len(base.numbers) > ALWAYS_REFIT
        and 0 <= recent <= min(MOST_RECENT, len(base.numbers) // 10)
        and bool(np.isin(base.numbers, lesson.numbers).all())
    )


def correct(base: Base, base_columns: Ints, lesson: Lesson) -> Expansion | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(lesson.numbers, base.numbers)
    if is_old.all():
        return None
    old, recent = np.flatnonzero(is_old), np.flatnonzero(~is_old)
    items, count = lesson.items[recent], len(lesson.classes)
    nearness = (lesson.items.vectors @ items.vectors.T).max(axis=1)[old]
    nearness[: ANCHORS // 2] = np.inf  # a random half holds the far classes still
    anchors = old[np.argsort(-nearness, kind="stable")[: ANCHORS + len(recent)]]

    targets = np.zeros((len(recent) + len(anchors), count), np.float32)
    targets[: len(recent)] = _one_hot(lesson.columns[recent], count).toarray()
    targets[: len(recent), base_columns] -= base.expansion(items)
    return ExactFit(items + lesson.items[anchors], csr_array(targets), base.word_share).expansion


def _one_hot(columns: Ints, count: int) -> csr_array:
    """An example of no class is a row of zeros."""
    rows = np.flatnonzero(columns != NO_CLASS)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, columns[rows])), shape=(len(columns), count))
