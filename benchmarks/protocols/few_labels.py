"""Protocols that start with hardly any labels, and a pool."""

import numpy as np

from benchmarks.protocols.classifying import Figures, Start, best, learned
from benchmarks.protocols.data import Dataset
from newkind import Model

ROUNDS = 8


def described(start: Start, data: Dataset, seed: int) -> Figures:
    """Names only; collect the train rows; accept the proposals for known classes."""
    model = start()
    model.describe(data.train.classes)
    answered = [answer.label is not None for answer in model.predict(data.in_scope.items)]
    figures = {"names alone": _accuracy(model, data), "answered": 100 * np.mean(answered)}
    model.collect(data.train.items)
    proposals = model.discover()
    model.accept([proposal.id for proposal in proposals if not proposal.new])
    new = sum(proposal.new for proposal in proposals)
    return figures | {"accepted": _accuracy(model, data), "new proposals": new}


def undescribed(start: Start, data: Dataset, seed: int) -> Figures:
    """Names of 75% of the classes: how many of the others lead a new proposal."""
    model, known = start(), data.known(0.75, seed)
    model.describe(known)
    model.collect(data.train.items)
    truth = dict(zip(data.train.items, data.train.labels, strict=True))
    labels = [[truth[item] for item in p.items] for p in model.discover() if p.new]
    found = [max(sorted(set(some)), key=some.count) for some in labels]
    return {"found": 100 * np.isin(np.setdiff1d(data.train.classes, known), found).mean()}


def questions(start: Start, data: Dataset, seed: int) -> Figures:
    """Two examples a class, then eight rounds of as many questions as classes, all learned."""
    examples, rest = data.train.draw(2, np.random.RandomState(seed))
    truth = dict(zip(rest.items, rest.labels, strict=True))
    model = learned(start, examples)
    model.collect(rest.items)
    for _ in range(ROUNDS):
        asked = [question.item for question in model.pool.questions(len(data.train.classes))]
        model.learn(asked, [truth[item] for item in asked])
    return {"accuracy": _accuracy(model, data)}


def _accuracy(model: Model, data: Dataset) -> float:
    return 100 * np.mean(best(model, data.in_scope) == data.in_scope.labels)
