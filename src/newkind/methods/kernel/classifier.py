"""The kernel classifier: one full fit, and in a large model a small correction on top of it."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from newkind.arrays import Arrays, Flags, Floats, Ints, Key, from_arrays, places, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.methods import threshold, traffic
from newkind.methods.base import HeldOut, Refitting, TrainingSet
from newkind.methods.calibration import Calibration, calibrate
from newkind.methods.kernel.base import Base, Correction, Edits, Lookup, spread
from newkind.methods.kernel.ranking import familiarity, reranked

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
        count, ranking = len(self.classes), self.base.ranking
        shift = self.correction(items) if self.correction else np.float32(0)
        scores = spread(self.base.expansion(items), self.base_indices, count) + shift
        scores = threshold.lifted(scores * self.gains, self.lifts)
        if items.fields:
            scores *= self.base.expansion.similarity.fields.lifts(items.parts)[:, None]
        if ranking and items.fields:
            ranks = spread(ranking.expansion(items), self.base_indices, count) + shift
            familiar = familiarity(ranking.expansion.similarity.fields, ranking.values, items)
            scores = reranked(scores, ranks * self.gains, familiar)

        # The fit smooths over an example that is unlike its class-mates. It is known all the same.
        least = np.nextafter(np.float32(self.calibration.threshold), np.float32(2))
        several = self.calibration.multi_label
        low = np.flatnonzero((scores.max(axis=1) < least) | several)
        if len(low):
            rows, class_indices = self.lookup.find(items.vectors[low], count if several else 1)
            np.maximum.at(scores, (low[rows], class_indices), least)
        return scores

    @property
    def field_weights(self) -> dict[str, float]:
        """About how much each field of the examples counts, by name. They add up to 1."""
        return (self.base.ranking or self.base).expansion.similarity.fields.shares

    def recipe(self) -> Arrays:
        return to_arrays(self.edits) if self.edits else {}

    @classmethod
    def learn(
        cls, training: TrainingSet, previous: Self | None = None, recipe: Arrays | None = None
    ) -> Self:
        # Imported late: predicting never needs SciPy's solvers.
        from newkind.methods.kernel import correction, full_fit

        # A correction would not notice that an old item has gained or lost a label.
        at_hand = previous.base if previous and not training.multi_label else None
        training = training.by_item()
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
        base_indices = places(base.classes, training.classes)
        evidence, stayed, shift = correction.evidence(base, mending, training)
        validation = places(base.validation[stayed], training.numbers)
        unions = _unions(training, validation)
        if unions is None:
            gains, lifts, own_threshold = threshold.fit(evidence, sizes)
        else:
            gains, own_threshold = threshold.fit_several(evidence, unions, sizes)
            lifts = np.ones_like(gains)
        scores = threshold.lifted(evidence.leave_one_out * gains, lifts)
        if base.ranking:
            ranks = spread(base.ranking.leave_one_out[stayed], base_indices, len(gains)) + shift
            scores = reranked(scores, ranks * gains, base.ranking.familiarity[stayed])

        # Those of the random sample count, but a lone example has nothing to be known by.
        fair = (stayed < full_fit.VALIDATION_SIZE) & (
            training.targets[validation] @ training.sizes != 1
        )
        held_out = HeldOut(
            base.validation[stayed[fair]],
            evidence.class_indices[fair],
            scores[fair],
            _unions(training, validation[fair]),
        )
        known_scores = held_out.scores[held_out.truths.any(axis=1)].max(axis=1)
        too_many_lone = np.sum(training.sizes <= 1) > MOST_LONE * training.sizes.sum()
        return cls(
            training.classes,
            traffic.calibrate_several(own_threshold, held_out.scores, held_out.truths)
            if training.multi_label
            else calibrate(own_threshold, held_out.scores, held_out.class_indices),
            held_out,
            known_scores[:0] if too_many_lone else known_scores,
            gains,
            lifts,
            base,
            base_indices,
            mending,
            edits,
            correction.lookup(base, training, rows, recent),
        )

    def hold_out_all(self, training: TrainingSet) -> HeldOut:
        from newkind.methods.kernel import correction, full_fit

        training = training.by_item()
        scores, ranking = full_fit.hold_out_all(training)
        rows = np.arange(len(training))
        scores = threshold.lifted(
            correction.as_if_new(scores, training, rows) * self.gains, self.lifts
        )
        if ranking:
            scores = reranked(scores, ranking.leave_one_out * self.gains, ranking.familiarity)
        return HeldOut(training.numbers, training.class_indices, scores, _unions(training, rows))


def _unions(training: TrainingSet, rows: Ints) -> Flags | None:
    return training.targets[rows].toarray() > 0 if training.multi_label else None
