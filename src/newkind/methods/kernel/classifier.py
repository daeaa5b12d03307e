"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS, Arrays, HeldOut, Lesson
from newkind.methods.calibration import Calibration, calibrate
from newkind.methods.kernel.similarity import Expansion
from newkind.methods.records import from_arrays, to_arrays

ALWAYS_REFIT = 2000  # up to this many examples, a full fit is quick
PANEL = 2000  # examples held out to calibrate and to estimate accuracy
MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
NEAR_COPY = 0.95  # cosine
CLOSE_MATES = 3  # left out with an example, besides its near-copies
MOST_MATES = 15


@dataclass(frozen=True)
class Base:
    """A full fit, and what it was fitted to."""

    expansion: Expansion
    numbers: Ints
    classes: Ints
    panel: Ints
    """The numbers of the examples that the two held-out scores are for."""
    alone: Floats
    estranged: Floats


@dataclass(frozen=True)
class KernelClassifier:
    classes: Ints
    calibration: Calibration
    held_out: HeldOut
    gains: Floats
    base: Base
    base_columns: Ints
    """Where each of the base's classes now stands in `classes`."""
    correction: Expansion | None

    def scores(self, items: Encoded) -> Floats:
        scores = _spread(self.base.expansion(items), self.base_columns, len(self.classes))
        if self.correction:
            scores += self.correction(items)
        return scores * self.gains

    def arrays(self) -> Arrays:
        return to_arrays(self)

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return from_arrays(cls, arrays)

    @classmethod
    def learn(cls, lesson: Lesson, previous: Self | None = None) -> Self:
        base = previous.base if previous and _extends(lesson, previous.base) else _fit(lesson)
        base_columns = _places(base.classes, lesson.classes)
        panel = _places(base.panel, lesson.numbers)
        count = len(lesson.classes)
        correction = _correct(base, base_columns, lesson)
        shift = correction(lesson.items[panel]) if correction else np.float32(0)

        gains = _gains(lesson)
        alone = (_spread(base.alone, base_columns, count) + shift) * gains
        estranged = (_spread(base.estranged, base_columns, count) + shift) * gains
        columns = lesson.columns[panel]
        telling = lesson.sizes[columns] > 1
        return cls(
            lesson.classes,
            calibrate(alone, estranged, columns, telling),
            HeldOut(base.panel[telling], columns[telling], alone[telling]),
            gains,
            base,
            base_columns,
            correction,
        )

    @classmethod
    def hold_out_all(cls, lesson: Lesson) -> HeldOut:
        from newkind.methods.kernel.ridge import fit

        alone, _ = fit(*_problem(lesson)).held_out(np.arange(len(lesson.items))[:, None])
        return HeldOut(lesson.numbers, lesson.columns, alone * _gains(lesson))


def _fit(lesson: Lesson) -> Base:
    from newkind.methods.kernel.ridge import fit  # predicting never needs SciPy's solvers

    panel = np.flatnonzero(lesson.columns != NO_CLASS)[:PANEL]
    solved = fit(*_problem(lesson))
    scores = solved.held_out(_with_closest_mates(lesson, panel))
    return Base(solved.expansion, lesson.numbers, lesson.classes, lesson.numbers[panel], *scores)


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


def _extends(lesson: Lesson, base: Base) -> bool:
    """Whether the lesson is the base's examples and a few more."""
    recent = len(lesson.numbers) - len(base.numbers)
    return (
        len(base.numbers) > ALWAYS_REFIT
        and 0 <= recent <= min(MOST_RECENT, len(base.numbers) // 10)
        and bool(np.isin(base.numbers, lesson.numbers).all())
    )


def _correct(base: Base, base_columns: Ints, lesson: Lesson) -> Expansion | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(lesson.numbers, base.numbers)
    if is_old.all():
        return None
    from newkind.methods.kernel.ridge import ExactFit

    old, recent = np.flatnonzero(is_old), np.flatnonzero(~is_old)
    items, count = lesson.items[recent], len(lesson.classes)
    nearness = (lesson.items.vectors @ items.vectors.T).max(axis=1)[old]
    nearness[: ANCHORS // 2] = np.inf  # a random half holds the far classes still
    anchors = old[np.argsort(-nearness, kind="stable")[: ANCHORS + len(recent)]]

    targets = np.zeros((len(recent) + len(anchors), count), np.float32)
    targets[: len(recent)] = _one_hot(lesson.columns[recent], count).toarray()
    targets[: len(recent), base_columns] -= base.expansion(items)
    return ExactFit(items + lesson.items[anchors], csr_array(targets)).expansion


def _gains(lesson: Lesson) -> Floats:
    """Lift the scores of classes that are smaller than most, as every new class is."""
    sizes = lesson.sizes
    usual = min(np.median(np.repeat(sizes, sizes)), 200)
    gains: Floats = (np.maximum(usual / sizes, 1) ** 0.25).astype(np.float32)
    return gains


def _one_hot(columns: Ints, count: int) -> csr_array:
    """An example of no class is a row of zeros."""
    rows = np.flatnonzero(columns != NO_CLASS)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, columns[rows])), shape=(len(columns), count))


def _places(wanted: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, wanted, sorter=order)]


def _spread(scores: Floats, columns: Ints, count: int) -> Floats:
    spread = np.zeros((len(scores), count), np.float32)
    spread[:, columns] = scores
    return spread
