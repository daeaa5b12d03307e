"""Fit a model's confidence and its line between answered and unknown to real traffic."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np

from newkind.arrays import Flags, Floats, Ints, Key
from newkind.encoders.encoded import Encoded
from newkind.items.labels import Label, folded
from newkind.methods import Classifier, traffic
from newkind.methods.calibration import Calibration
from newkind.methods.precision import find_cuts
from newkind.methods.threshold import FEWEST_KNOWN_SCORES
from newkind.results import Promise, Shortfall
from newkind.store import Transaction, checks, classes, pool
from newkind.store.checkpoint import Checkpoint
from newkind.store.entries import encoded

ENOUGH_CHECKS = 30  # with fewer, the pool says more
FEWEST_POOLED = 50
POOL_SAMPLE = 2000

_SOURCES: tuple[Literal["examples", "pool", "checks"], ...] = ("examples", "pool", "checks")


@dataclass(frozen=True)
class Traffic:
    """The real items that a model holds and has not been taught: its checks and its pool."""

    checks: Encoded
    digests: Ints
    """(checks,)."""
    truths: Flags
    """(checks, classes). A label that the model lacks is left out."""
    pooled: Encoded
    """The latest, where checks are too few to go by."""
    successors: dict[int, int]
    """Of class numbers, through merges."""

    @classmethod
    def read(cls, tx: Transaction) -> Self:
        indices = {folded(label): index for index, label in enumerate(classes.labels(tx).values())}
        rows = checks.unlearned(tx).values()
        truths = np.zeros((len(rows), len(indices)), bool)
        for row, (_, labels) in enumerate(rows):
            truths[row, [indices[key] for key in map(folded, labels) if key in indices]] = True
        pooled = pool.latest(tx, POOL_SAMPLE if len(rows) < ENOUGH_CHECKS else 0)
        return cls(
            encoded([entry for entry, _ in rows]),
            np.array([entry.digest for entry, _ in rows], np.int64),
            truths,
            encoded(list(pooled.values())),
            classes.successors(tx),
        )


@dataclass(frozen=True)
class Calibrated:
    """It is stored with each change, so that collecting alters no answer and undo restores it."""

    calibration: Annotated[Calibration, Key("calibration")]
    source: Annotated[float, Key("source")]
    """0 for the examples, 1 for the pool and 2 for the checks."""
    answered: Annotated[float | None, Key("answered")] = None
    cuts: Annotated[Floats | None, Key("cuts")] = None
    """(classes,): under a precision target, the confidence from which each is answered."""
    targets: Annotated[Floats | None, Key("targets")] = None
    """(classes,): each one's own precision, or 0."""
    shortfalls: Annotated[Ints | None, Key("shortfalls")] = None
    """(shortfalls, 2): a class's index or -1 for the rest, and the checks it needs or 0."""

    def promise(self, precision: float | None, labels: list[Label]) -> Promise:
        targets = [] if self.targets is None else self.targets.tolist()
        shortfalls = [
            Shortfall(labels[index], targets[index], more or None)
            if index >= 0
            else Shortfall(None, precision or 0, more or None)
            for index, more in ([] if self.shortfalls is None else self.shortfalls.tolist())
        ]
        own = {label: target for label, target in zip(labels, targets, strict=False) if target}
        return Promise(_SOURCES[int(self.source)], precision, own, self.answered, shortfalls)


def pool_suffices(classifier: Classifier, pooled: int) -> bool:
    can_compare = len(classifier.known_scores) >= FEWEST_KNOWN_SCORES
    return pooled >= FEWEST_POOLED and can_compare and not classifier.calibration.multi_label


def calibrate(classifier: Classifier, checkpoint: Checkpoint, held: Traffic) -> Calibrated:
    policy, checked = checkpoint.policy, len(held.checks)
    if (
        not policy.precision
        and checked < ENOUGH_CHECKS
        and pool_suffices(classifier, len(held.pooled))
    ):
        scores = classifier.scores(held.pooled)
        calibration = traffic.calibrate_to_pool(classifier, scores, held.pooled.vectors)
        return Calibrated(calibration, 1)

    scores = np.zeros((0, len(checkpoint.labels)), np.float32)
    scores = classifier.scores(held.checks) if checked else scores
    calibration = traffic.calibrate_to_checks(classifier, scores, held.truths)
    if not policy.precision:
        return Calibrated(calibration, 2 if checked else 0)

    # Merged classes keep the strictest of their precisions.
    indices = {number: index for index, number in enumerate(checkpoint.labels)}
    by_strictness = sorted(policy.classes.items(), key=lambda pair: pair[1])
    own = {indices[held.successors[n]]: p for n, p in by_strictness if n in held.successors}
    rows, given = calibration.candidates(scores).nonzero()
    confidences = traffic.unseen_confidences(calibration, scores, held.truths)[rows, given]
    confidences[scores[rows, given] < calibration.threshold] = 0  # these stay unknown anyway
    right = held.truths[rows, given]
    cuts = find_cuts(confidences, given, right, len(indices), policy.precision, own)
    shortfalls = [
        (-1 if s.class_index is None else s.class_index, s.more_checks or 0)
        for s in cuts.shortfalls
    ]
    return Calibrated(
        calibration,
        2 if checked else 0,
        len(set(rows[confidences >= cuts.least[given]].tolist())) / max(checked, 1),
        # A hair lower, since the last digits of a score differ between batches.
        cuts.least - np.float32(1e-6),
        np.array([own.get(index, 0.0) for index in indices.values()]),
        np.array(shortfalls, np.int64).reshape(-1, 2),
    )
