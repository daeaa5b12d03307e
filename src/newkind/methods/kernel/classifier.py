"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newkind.arrays import Floats, Ints, places
from newkind.encoders.encoded import Encoded
from newkind.methods.base import Classifier, HeldOut, Lesson
from newkind.methods.calibration import Calibration, calibrate, gains
from newkind.methods.kernel.base import Base, Correction, spread


@dataclass(frozen=True)
class KernelClassifier(Classifier):
    classes: Ints
    calibration: Calibration
    held_out: HeldOut
    gains: Floats
    base: Base
    base_columns: Ints
    """Where each of the base's classes now stands in `classes`."""
    correction: Correction | None

    def scores(self, items: Encoded) -> Floats:
        scores = spread(self.base.expansion(items), self.base_columns, len(self.classes))
        if self.correction:
            scores += self.correction(items)
        scores *= self.gains
        return scores

    @classmethod
    def learn(cls, lesson: Lesson, previous: Self | None = None) -> Self:
        # Imported late: predicting never needs SciPy's solvers.
        from newkind.methods.kernel import correcting, fitting

        if previous and correcting.suffices(previous.base, lesson):
            base = previous.base
        else:
            base = fitting.fit_base(lesson)
        base_columns = places(base.classes, lesson.classes)
        stayed = np.isin(base.panel, lesson.numbers)
        panel = places(base.panel[stayed], lesson.numbers)
        count = len(lesson.classes)
        correction = correcting.correct(base, base_columns, lesson)
        shift = correction(lesson.items[panel]) if correction else np.float32(0)

        lifts = gains(lesson.sizes)
        alone = (spread(base.alone[stayed], base_columns, count) + shift) * lifts
        estranged = (spread(base.estranged[stayed], base_columns, count) + shift) * lifts
        strangers = spread(base.strangers, base_columns, count) * lifts
        columns = lesson.columns[panel]
        telling = lesson.sizes[columns] > 1
        return cls(
            lesson.classes,
            calibrate(alone, estranged, columns, telling, strangers),
            HeldOut(lesson.numbers[panel[telling]], columns[telling], alone[telling]),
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
