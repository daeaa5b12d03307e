"""Protocols for how many items of known classes are rejected, and whose."""

import numpy as np

from benchmarks.protocols.classifying import Figures, Start, learned
from benchmarks.protocols.data import Dataset, Rows
from newkind import Model

TICKETS = ["helpdesk", "issues-react", "issues-vscode", "issues-tensorflow"]


def large(start: Start, data: Dataset, seed: int) -> Figures:
    """One class of 1,000 examples beside six of 10."""
    random = np.random.RandomState(seed)
    one, *others = data.known(7 / len(data.train.classes), seed)
    rows = data.train.of([one]).draw(1000, random)[0] + data.train.of(others).draw(10, random)[0]
    model = learned(start, rows)
    return {
        "large class rejected": 100 * _rejected(model, data.test.of([one])).mean(),
        "large class right": _right(model, data.test.of([one])),
        "others right": _right(model, data.test.of(others)),
    }


def growing(start: Start, data: Dataset, seed: int) -> Figures:
    """Fifteen classes of 10 examples, then all the other examples of two of them."""
    classes = data.known(15 / len(data.train.classes), seed)
    first, rest = data.train.of(classes).draw(10, np.random.RandomState(seed))
    model, more, test = learned(start, first), rest.of(classes[:2]), data.test.of(classes[2:])
    before = _right(model, test)
    model.learn(more.items, more.labels)
    return {"others right": before, "others lose": before - _right(model, test)}


def tickets(start: Start, data: Dataset, seed: int) -> Figures:
    """Few classes that overlap, all of them known."""
    rejected, labels = _rejected(learned(start, data.train), data.test), data.test.labels
    common = [one for one in data.test.classes if np.sum(labels == one) >= 20]
    return {
        "rejected": 100 * rejected.mean(),
        "of the worst class": 100 * max(rejected[labels == one].mean() for one in common),
    }


def _rejected(model: Model, rows: Rows) -> np.ndarray:
    return np.array([prediction.label is None for prediction in model.predict(rows.items)])


def _right(model: Model, rows: Rows) -> float:
    return 100 * np.mean([one.label for one in model.predict(rows.items)] == rows.labels)
