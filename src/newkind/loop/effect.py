"""Measure what a change did to the answers."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from newkind.arrays import Flags, Ints
from newkind.encoders.encoded import Encoded
from newkind.loop.calibration import Traffic
from newkind.loop.snapshot import Snapshot
from newkind.results import Effect, Hurt

POOL_SAMPLE = 1000
NOTHING = 0  # no class has this number

Accuracies = tuple[float, float] | tuple[None, None]


@dataclass(frozen=True)
class _Marks:
    """For each check."""

    truth: Ints
    """A class's number, or NOTHING."""
    right: Flags
    """Whether `best` is."""
    answered: Flags

    def shares(self) -> tuple[float | None, float | None]:
        """The share that is answered, and its precision."""
        return _mean(self.answered), _mean(self.right[self.answered])


def measure(
    before: Snapshot, was: Traffic, after: Snapshot, now: Traffic
) -> tuple[Accuracies, Effect]:
    """The accuracy on the old classes before and after, and the rest of the effect."""
    changed, pooled = 0, min(len(was.pooled), POOL_SAMPLE) if after.encoder else 0
    if pooled:
        # A rebuild gives the same items other vectors.
        sample = was.pooled if before.encoder == after.encoder else now.pooled
        former, latter = _answers(before, was.pooled[:pooled]), _answers(after, sample[:pooled])
        changed = sum(now.successors.get(a, a) != b for a, b in zip(former, latter, strict=True))
    if not len(now.checks):
        return _estimates(before, after), Effect(pooled=pooled, changed=changed)

    old, new = _marks(before, was), _marks(after, now)
    # The classes are compared on the checks that had a class both before and after.
    shared = np.intersect1d(was.digests[old.truth != NOTHING], now.digests[new.truth != NOTHING])
    old_rows, new_rows = np.isin(was.digests, shared), np.isin(now.digests, shared)
    old_truth = np.array([now.successors.get(n, NOTHING) for n in old.truth.tolist()], np.int64)
    hurt = [
        Hurt(label, int(rows.sum()), right_before, right_after)
        for number, label in after.labels.items()
        for rows, former_rows in [
            (new_rows & (new.truth == number), old_rows & (old_truth == number))
        ]
        if rows.sum() == former_rows.sum()
        and (right_after := int(new.right[rows].sum()))
        < (right_before := int(old.right[former_rows].sum()))
    ]
    hurt.sort(key=lambda one: one.right_after - one.right_before)
    (answered, precision), (answered_now, precision_now) = old.shares(), new.shares()
    effect = Effect(
        len(now.checks), answered, answered_now, precision, precision_now, hurt, pooled, changed
    )
    if not len(shared):
        return (None, None), effect
    return (float(old.right[old_rows].mean()), float(new.right[new_rows].mean())), effect


def _marks(snapshot: Snapshot, held: Traffic) -> _Marks:
    numbers = np.array([*snapshot.labels, NOTHING], np.int64)  # NO_CLASS is the last index
    if snapshot.classifier is None or not len(held.checks):
        none = np.zeros(len(held.checks), bool)
        return _Marks(numbers[held.class_indices], none, none)
    scores = snapshot.scores(held.checks)
    right = scores.argmax(axis=1) == held.class_indices
    return _Marks(numbers[held.class_indices], right, snapshot.answered(scores))


def _answers(snapshot: Snapshot, items: Encoded) -> list[int]:
    if snapshot.classifier is None:
        return [NOTHING] * len(items)
    scores = snapshot.scores(items)
    best = snapshot.classifier.classes[scores.argmax(axis=1)]
    return list(np.where(snapshot.answered(scores), best, NOTHING).tolist())


def _estimates(before: Snapshot, after: Snapshot) -> Accuracies:
    """On the examples that both hold out."""

    def marks(snapshot: Snapshot) -> dict[int, bool]:
        if snapshot.classifier is None:
            return {}
        held_out = snapshot.classifier.held_out
        right = held_out.scores.argmax(axis=1) == held_out.class_indices
        return dict(zip(held_out.numbers.tolist(), right.tolist(), strict=True))

    was, now = marks(before), marks(after)
    if not (shared := was.keys() & now.keys()):
        return None, None
    return fmean(was[number] for number in shared), fmean(now[number] for number in shared)


def _mean(flags: Flags) -> float | None:
    return float(flags.mean()) if len(flags) else None
