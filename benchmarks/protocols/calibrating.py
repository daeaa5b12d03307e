"""Protocols for confidence and precision. No pooled row or check is ever scored."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from benchmarks.protocols.classifying import Figures, Start, learned, open_world
from benchmarks.protocols.data import NO_CLASS, Dataset, Rows
from newkind import Model

PRECISIONS = (0.85, 0.9, 0.95)
DRAWS = 4  # of checks, for each seed
MOST_SCORED = 3000


def confidence(start: Start, data: Dataset, seed: int) -> Figures:
    """Calibration error on the odd test rows. Pool and checks are drawn from the even ones."""
    even, odd, figures = data.test[::2], data.test[1::2], {}
    even = even[np.random.RandomState(seed).permutation(len(even))]
    for known, model in _models(start, data, seed):
        figures[f"{known}: examples"] = _error(model, odd)
        for size in (200, 2000):
            with model.trial():
                model.collect(even.items[:size])
                model.calibrate()
                figures[f"{known}: pool of {size}"] = _error(model, odd)
        with model.trial():
            _add_checks(model, even[:200])
            model.calibrate()
            figures[f"{known}: 200 checks"] = _error(model, odd)
    return figures


def precision(start: Start, data: Dataset, seed: int) -> Figures:
    """How often a precision holds on other rows, what is answered, and the most that could be."""
    random, runs = np.random.RandomState(seed), defaultdict(list)
    sizes = [size for size in (200, 1000) if 1.5 * size <= len(data.test)]
    for known, model in _models(start, data, seed):
        for size in sizes * DRAWS:
            rows = data.test[random.permutation(len(data.test))]
            with model.trial():
                _add_checks(model, rows[:size])
                for target in PRECISIONS:
                    model.calibrate(precision=target)
                    held, answered, most = _kept(model, rows[size:][:MOST_SCORED], target)
                    runs[f"{known}, {size} checks: held"].append(held)
                    runs[f"{known}, {size} checks: answered at {target:.0%}"].append(answered)
                    runs[f"{known}: in hindsight at {target:.0%}"].append(most)
    return {key: 100 * fmean(values) for key, values in sorted(runs.items())}


def pooled(start: Start, data: Dataset, seed: int) -> Figures:
    """Macro-F1 before and after calibrating to a pool of the half of train that is not learned."""
    random, figures = np.random.RandomState(seed), {}
    examples, rest = data.train.draw(0.5, random)
    for share in (0.25, 0.5, 0.75):
        model = learned(start, examples.of(data.known(share, seed)))
        figures[f"{share:.0%} known"] = open_world(model, data.test)[1]
        model.collect(random.permutation(rest.items))
        model.calibrate()
        figures[f"{share:.0%}, calibrated"] = open_world(model, data.test)[1]
    return figures


def _models(start: Start, data: Dataset, seed: int) -> Iterator[tuple[str, Model]]:
    for known, share in (("half known", 0.5), ("all known", 1)):
        yield known, learned(start, data.train.of(data.known(share, seed)))


def _add_checks(model: Model, rows: Rows) -> None:
    model.checks.add(rows.items, [None if label == NO_CLASS else label for label in rows.labels])


def _error(model: Model, rows: Rows) -> float:
    return 100 * model.evaluate(rows.items, rows.labels).calibration_error


def _kept(model: Model, rows: Rows, target: float) -> tuple[bool, float, float]:
    """Whether the answers keep the precision, their share, and that of the best cut."""
    predictions = model.predict(rows.items)
    right = np.array([one.best for one in predictions], object) == rows.labels
    answered = np.array([one.label is not None for one in predictions])
    surest = right[np.argsort([-one.confidence for one in predictions])]
    counts = np.arange(1, len(rows) + 1)
    most = counts[surest.cumsum() >= target * counts].max(initial=0)
    return right[answered].sum() >= target * answered.sum(), answered.mean(), most / len(rows)
