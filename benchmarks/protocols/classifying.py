"""Protocols that learn from labelled rows and then answer the test rows."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.protocols.data import NO_CLASS, Dataset, Rows
from newkind import Model

Start = Callable[[], Model]
Figures = dict[str, float]


def learned(start: Start, rows: Rows) -> Model:
    model = start()
    model.learn(rows.items, rows.labels)
    return model


def best(model: Model, rows: Rows) -> np.ndarray:
    return np.array([answer.best for answer in model.predict(rows.items)], object)


def open_world(model: Model, rows: Rows) -> tuple[float, float]:
    """Accuracy and macro-F1, with every class that the model lacks as one unknown."""
    known = set(model.classes)
    truths = [label if label in known else NO_CLASS for label in rows.labels]
    answers = [answer.label or NO_CLASS for answer in model.predict(rows.items)]
    return 100 * np.mean(np.equal(truths, answers)), 100 * f1_score(
        truths, answers, average="macro"
    )


def rejection(start: Start, data: Dataset, seed: int) -> Figures:
    """Known or unknown: macro-F1 with a share of the classes known."""
    return {
        f"{share:.0%} known": open_world(
            learned(start, data.train.of(data.known(share, seed))), data.test
        )[1]
        for share in (0.25, 0.5, 0.75)
    }


def traffic(start: Start, data: Dataset, seed: int) -> Figures:
    """Known or unknown, with all classes known and the set's own unknown rows."""
    model, figures = learned(start, data.train), {}
    for suffix, rows in (("", data.test), (", odd rows", data.test[1::2])):
        figures[f"accuracy{suffix}"], figures[f"macro-F1{suffix}"] = open_world(model, rows)
    return figures


def few(start: Start, data: Dataset, seed: int) -> Figures:
    """Plain accuracy from ten examples a class, and how it treats small classes."""
    random, test = np.random.RandomState(seed), data.in_scope
    model = learned(start, data.train.draw(10, random)[0])
    figures = _plain(model, test)

    small = data.known(0.2, seed)
    large = sorted(set(data.train.classes) - set(small))
    uneven = data.train.of(large).draw(80, random)[0] + data.train.of(small).draw(10, random)[0]
    answers = learned(start, uneven).predict(test.of(small).items)
    right = [answer.label for answer in answers] == test.of(small).labels
    return figures | {"classes of 10 among 80": 100 * np.mean(right)}


def full(start: Start, data: Dataset, seed: int) -> Figures:
    """Plain accuracy from all examples."""
    return _plain(learned(start, data.train), data.in_scope)


def steps(start: Start, data: Dataset, seed: int) -> Figures:
    """Plain accuracy from all examples, learned a tenth of the classes at a time."""
    model = start()
    for classes in np.array_split(data.known(1, seed), 10):
        rows = data.train.of(classes.tolist())
        if len(rows):
            model.learn(rows.items, rows.labels)
    return _plain(model, data.in_scope)


def _plain(model: Model, rows: Rows) -> Figures:
    answers = model.predict(rows.items)
    right = [answer.best for answer in answers] == rows.labels
    confidences = np.array([answer.confidence for answer in answers])
    gaps = np.bincount(np.minimum(confidences * 10, 9).astype(int), confidences - right)
    return {"accuracy": 100 * right.mean(), "calibration error": 100 * abs(gaps).sum() / len(rows)}
