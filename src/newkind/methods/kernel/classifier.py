"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Arrays, Floats, Ints, Key, from_arrays, places, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.methods.base import HeldOut, Refitting, TrainingSet
from newkind.methods.calibration import Calibration, calibrate
from newkind.methods.kernel.base import Base, Correction, Edits, spread
from newkind.methods.threshold import from_held_out, gains


@dataclass(frozen=True)
class KernelClassifier(Refitting):
    classes: Annotated[Ints, Key("classes")]
    calibration: Annotated[Calibration, Key("calibration")]
    held_out: Annotated[HeldOut, Key("held_out")]
    gains: Annotated[Floats, Key("gains")]
    base: Annotated[Base, Key("base")]
    base_indices: Annotated[Ints, Key("base_columns")]
    """Where each of the base's classes now stands in `classes`."""
    correction: Annotated[Correction | None, Key("correction")]
    edits: Annotated[Edits | None, Key("edits")]
    """None if the base was fitted for this classifier."""

    def scores(self, items: Encoded) -> Floats:
        scores = spread(self.base.expansion(items), self.base_indices, len(self.classes))
        if self.correction:
            scores += self.correction(items)
        scores *= self.gains
        return scores

    def recipe(self) -> Arrays:
        return to_arrays(self.edits) if self.edits else {}

    @classmethod
    def learn(
        cls, training: TrainingSet, previous: Self | None = None, recipe: Arrays | None = None
    ) -> Self:
        # Imported late: predicting never needs SciPy's solvers.
        from newkind.methods.kernel import correction, full_fit

        at_hand = previous.base if previous else None
        edits = from_arrays(Edits, recipe) if recipe else None
        if edits:
            base = correction.base_before(edits, training, at_hand)
        elif recipe is None and at_hand and (edits := correction.edits_since(at_hand, training)):
            base = at_hand
        else:
            base = full_fit.fit_base(training, at_hand)
        base_indices = places(base.classes, training.classes)
        stayed = np.isin(base.validation, training.numbers)
        validation = places(base.validation[stayed], training.numbers)
        count = len(training.classes)
        mending = correction.correct(base, edits, training) if edits else None
        shift = mending(training.items[validation]) if mending else np.float32(0)

        lifts = gains(training.sizes)
        leave_one_out = (spread(base.leave_one_out[stayed], base_indices, count) + shift) * lifts
        leave_group_out = (
            spread(base.leave_group_out[stayed], base_indices, count) + shift
        ) * lifts
        leave_class_out = spread(base.leave_class_out, base_indices, count) * lifts
        class_indices = training.class_indices[validation]
        has_classmates = training.sizes[class_indices] > 1
        held_out = HeldOut(
            training.numbers[validation[has_classmates]],
            class_indices[has_classmates],
            leave_one_out[has_classmates],
        )
        threshold = from_held_out(leave_group_out, leave_class_out)
        return cls(
            training.classes,
            calibrate(threshold, held_out.scores, held_out.class_indices),
            held_out,
            lifts,
            base,
            base_indices,
            mending,
            edits,
        )

    @classmethod
    def hold_out_all(cls, training: TrainingSet) -> HeldOut:
        from newkind.methods.kernel import full_fit

        return HeldOut(
            training.numbers,
            training.class_indices,
            full_fit.hold_out_all(training) * gains(training.sizes),
        )
