"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods.base import Classifier, HeldOut, Lesson
from newkind.methods.calibration import Calibration, calibrate, gains
from newkind.methods.kernel.base import Base
from newkind.methods.kernel.similarity import Expansion


@dataclass(frozen=True)
class KernelClassifier(Classifier):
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

    @classmethod
    def learn(cls, lesson: Lesson, previous: Self | None = None) -> Self:
        from newkind.methods.kernel import fitting  # predicting never needs SciPy's solvers

        if previous and fitting.extends(lesson, previous.base):
            base = previous.base
        else:
            base = fitting.fit_base(lesson)
        base_columns = _places(base.classes, lesson.classes)
        panel = _places(base.panel, lesson.numbers)
        count = len(lesson.classes)
        correction = fitting.correct(base, base_columns, lesson)
        shift = correction(lesson.items[panel]) if correction else np.float32(0)

        lifts = gains(lesson.sizes)
        alone = (_spread(base.alone, base_columns, count) + shift) * lifts
        estranged = (_spread(base.estranged, base_columns, count) + shift) * lifts
        strangers = _spread(base.strangers, base_columns, count) * lifts
        columns = lesson.columns[panel]
        telling = lesson.sizes[columns] > 1
        return cls(
            lesson.classes,
            calibrate(alone, estranged, columns, telling, strangers),
            HeldOut(base.panel[telling], columns[telling], alone[telling]),
            lifts,
            base,
            base_columns,
            correction,
        )

    @classmethod
    def hold_out_all(cls, lesson: Lesson) -> HeldOut:
        from newkind.methods.kernel import fitting

        return HeldOut(
            lesson.numbers, lesson.columns, fitting.hold_out_all(lesson) * gains(lesson.sizes)
        )


def _places(wanted: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, wanted, sorter=order)]


def _spread(scores: Floats, columns: Ints, count: int) -> Floats:
    spread = np.zeros((len(scores), count), np.float32)
    spread[:, columns] = scores
    return spread
