"""Measure what a change did to the answers."""

import operator
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from newkind.arrays import Flags, Ints
from newkind.encoders.encoded import Encoded
from newkind.loop.calibration import Traffic
from newkind.loop.snapshot import Snapshot
from newkind.results import Effect, Hurt

POOL_SAMPLE = 1000

Accuracies = tuple[float, float] | tuple[None, None]


@dataclass(frozen=True)
class _Marks:
    """How a model does on checks. Classes go by the numbers that they have after the change."""

    answered: float | None = None
    precision: float | None = None
    checks: Counter[int] = field(default_factory=Counter)
    right: Counter[int] = field(default_factory=Counter)
    """How many of each class's checks have it as `best`, or among their labels."""


def measure(
    before: Snapshot, was: Traffic, after: Snapshot, now: Traffic
) -> tuple[Accuracies, Effect]:
    """The accuracy on the old classes before and after, and the rest of the effect."""
    changed, pooled = 0, min(len(was.pooled), len(now.pooled), POOL_SAMPLE)
    if pooled:
        # A rebuild gives the same items other vectors.
        sample = was.pooled if before.encoder == after.encoder else now.pooled
        former, latter = (
            _answers(before, was.pooled[:pooled], now),
            _answers(after, sample[:pooled], now),
        )
        changed = sum(map(operator.ne, former, latter))
    if not len(now.checks):
        return _estimates(before, after), Effect(pooled=pooled, changed=changed)

    shared = np.intersect1d(was.digests, now.digests)
    old, new = _marks(before, was, shared, now), _marks(after, now, shared, now)
    classes = [number for number in after.labels if old.checks[number] and new.checks[number]]
    hurt = [
        Hurt(after.labels[number], new.checks[number], old.right[number], new.right[number])
        for number in sorted(classes, key=lambda number: new.right[number] - old.right[number])
        if old.checks[number] == new.checks[number] and new.right[number] < old.right[number]
    ]
    shares = old.answered, new.answered, old.precision, new.precision
    effect = Effect(len(now.checks), *shares, hurt, pooled, changed)
    if not classes:
        return (None, None), effect
    accuracy, accuracy_now = (
        sum(marks.right[n] for n in classes) / sum(marks.checks[n] for n in classes)
        for marks in (old, new)
    )
    return (accuracy, accuracy_now), effect


def _marks(snapshot: Snapshot, held: Traffic, shared: Ints, now: Traffic) -> _Marks:
    """The classes are compared on the checks whose digests are `shared`."""
    if not len(held.checks):
        return _Marks()
    scores = snapshot.scores(held.checks)
    given = snapshot.given(scores)
    marks = _Marks(_mean(given.sum(axis=1) > 0), _mean(held.truths[given]))
    rows = np.isin(held.digests, shared)
    hits = held.truths & (given if snapshot.retention.multi_label else snapshot.candidates(scores))
    for number, truths, right in zip(
        snapshot.labels, held.truths[rows].T, hits[rows].T, strict=True
    ):
        marks.checks[now.successors.get(number, number)] += int(truths.sum())
        marks.right[now.successors.get(number, number)] += int(right.sum())
    return marks


def _answers(snapshot: Snapshot, items: Encoded, now: Traffic) -> list[set[int]]:
    numbers = np.array([now.successors.get(number, number) for number in snapshot.labels], np.int64)
    return [set(numbers[row].tolist()) for row in snapshot.given(snapshot.scores(items))]


def _estimates(before: Snapshot, after: Snapshot) -> Accuracies:
    """On the examples that both hold out."""

    def marks(snapshot: Snapshot) -> dict[int, bool]:
        if snapshot.classifier is None:
            return {}
        held_out = snapshot.classifier.held_out
        right = held_out.truths[np.arange(len(held_out.numbers)), held_out.scores.argmax(axis=1)]
        return dict(zip(held_out.numbers.tolist(), right.tolist(), strict=True))

    was, now = marks(before), marks(after)
    if not (shared := was.keys() & now.keys()):
        return None, None
    return fmean(was[number] for number in shared), fmean(now[number] for number in shared)


def _mean(flags: Flags) -> float | None:
    return float(flags.mean()) if len(flags) else None
