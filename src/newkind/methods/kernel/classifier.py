"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Arrays, Floats, Ints, Key, from_arrays, places, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.methods import threshold
from newkind.methods.base import HeldOut, Refitting, TrainingSet
from newkind.methods.calibration import Calibration, calibrate
from newkind.methods.kernel.base import Base, Correction, Edits, Lookup, spread

MOST_LONE = 0.1  # classes of one example or none, for each example, if known scores are to hold


@dataclass(frozen=True)
class KernelClassifier(Refitting):
    classes: Annotated[Ints, Key("classes")]
    calibration: Annotated[Calibration, Key("calibration")]
    held_out: Annotated[HeldOut, Key("held_out")]
    known_scores: Annotated[Floats, Key("known_scores")]
    gains: Annotated[Floats, Key("gains")]
    lifts: Annotated[Floats, Key("lifts")]
    base: Annotated[Base, Key("base")]
    base_indices: Annotated[Ints, Key("base_columns")]
    """Where each of the base's classes now stands in `classes`."""
    correction: Annotated[Correction | None, Key("correction")]
    edits: Annotated[Edits | None, Key("edits")]
    """None if the base was fitted for this classifier."""
    lookup: Annotated[Lookup, Key("lookup")]

    def scores(self, items: Encoded) -> Floats:
        scores = spread(self.base.expansion(items), self.base_indices, len(self.classes))
        if self.correction:
            scores += self.correction(items)
        scores = threshold.lifted(scores * self.gains, self.lifts)
        # The fit smooths over an example that is unlike its class-mates. It is known all the same.
        least = np.nextafter(np.float32(self.calibration.threshold), np.float32(2))
        low = np.flatnonzero(scores.max(axis=1) < least)
        if len(low):
            rows, class_indices = self.lookup.find(items.vectors[low])
            scores[low[rows], class_indices] = least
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
        return cls._fitted(base, edits, training)

    @classmethod
    def _fitted(cls, base: Base, edits: Edits | None, training: TrainingSet) -> Self:
        """Bring the base up to date, and set gains, threshold and confidence from the result."""
        from newkind.methods.kernel import correction, full_fit

        rows = np.flatnonzero(~np.isin(training.numbers, base.numbers))
        recent = training.items[rows] if len(rows) else Encoded(np.zeros((0, 0), np.float32))
        mending = correction.correct(base, edits, training, recent)
        sizes = correction.distinct_sizes(base, training, rows, recent)
        evidence, stayed = correction.evidence(base, mending, training)
        gains, lifts, own_threshold = threshold.fit(evidence, sizes)

        # Those of the random sample count, but a lone example has nothing to be known by.
        fair = (stayed < full_fit.VALIDATION_SIZE) & (training.sizes[evidence.class_indices] > 1)
        held_out = HeldOut(
            base.validation[stayed[fair]],
            evidence.class_indices[fair],
            threshold.lifted(evidence.leave_one_out[fair] * gains, lifts),
        )
        known_scores = held_out.scores.max(axis=1)
        too_many_lone = np.sum(training.sizes <= 1) > MOST_LONE * training.sizes.sum()
        return cls(
            training.classes,
            calibrate(own_threshold, held_out.scores, held_out.class_indices),
            held_out,
            known_scores[:0] if too_many_lone else known_scores,
            gains,
            lifts,
            base,
            places(base.classes, training.classes),
            mending,
            edits,
            correction.lookup(base, training, rows, recent),
        )

    def hold_out_all(self, training: TrainingSet) -> HeldOut:
        from newkind.methods.kernel import full_fit

        sizes = np.append(training.sizes, len(training))[training.class_indices]
        scores = threshold.as_if_new(full_fit.hold_out_all(training), sizes)
        scores = threshold.lifted(scores * self.gains, self.lifts)
        return HeldOut(training.numbers, training.class_indices, scores)
