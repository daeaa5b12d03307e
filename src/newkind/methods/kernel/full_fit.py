"""Fit a whole training set, and score some of its examples as if they had not been learned."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods import parameters
from newkind.methods.base import NO_CLASS, TrainingSet
from newkind.methods.kernel.base import Base
from newkind.methods.kernel.ridge import ExactFit, Fit, fit

ALWAYS_REFIT = 2000  # up to this many examples, a full fit is quick
VALIDATION_SIZE = 2000  # examples held out to calibrate and to estimate accuracy
MOST_MATES = 15
CLASS_OUT_BUDGET = 5000  # examples whose classes are left out whole
SCORED_A_CLASS = 50


def fit_base(training: TrainingSet, at_hand: Base | None = None) -> Base:
    if (
        at_hand
        and len(training) > ALWAYS_REFIT  # a smaller fit depends on the names too
        and np.array_equal(at_hand.numbers, training.numbers)
        and np.array_equal(at_hand.classes, training.classes)
    ):
        return at_hand
    validation = np.flatnonzero(training.class_indices != NO_CLASS)[:VALIDATION_SIZE]
    items = training.items[:]
    ngram_weight = _ngram_weight(training, items)
    solved = fit(*_problem(training, items), ngram_weight)
    return Base(
        solved.expansion,
        ngram_weight,
        training.numbers,
        training.class_indices,
        training.digests,
        training.classes,
        training.numbers[validation],
        *solved.held_out(_with_closest_mates(training, items.vectors, validation)),
        _leave_class_out(solved, training),
    )


def _leave_class_out(solved: Fit, training: TrainingSet) -> Floats:
    """Leave out one class after another, as many as are cheap, in their shuffled order."""
    members = solved.targets.tocsc()  # unlike the training set, the targets include the names
    scores, budget = [np.zeros((0, len(training.classes)), np.float32)], CLASS_OUT_BUDGET
    for class_index in dict.fromkeys(
        training.class_indices[training.class_indices != NO_CLASS].tolist()
    ):
        rows = np.sort(
            members.indices[members.indptr[class_index] : members.indptr[class_index + 1]]
        )
        if len(rows) <= min(budget, VALIDATION_SIZE):
            scores.append(solved.without(rows)[:SCORED_A_CLASS])
            budget -= max(len(rows), SCORED_A_CLASS)
    return np.concatenate(scores)


def hold_out_all(training: TrainingSet) -> Floats:
    items = training.items[:]
    solved = fit(*_problem(training, items), _ngram_weight(training, items))
    return solved.held_out(np.arange(len(training))[:, None])[0]


def _ngram_weight(training: TrainingSet, items: Encoded) -> float:
    """N-grams count for more where the encoder is weak, if there are the examples to show it."""
    tuned = parameters.TUNED
    if len(training) <= ALWAYS_REFIT or items.texts is None:
        return tuned.ngram_weight
    items, class_indices = items[:ALWAYS_REFIT], training.class_indices[:ALWAYS_REFIT]

    def accuracy(ngram_weight: float) -> float:
        solved = ExactFit(items, one_hot(class_indices, len(training.classes)), ngram_weight)
        leave_one_out, _ = solved.held_out(np.arange(len(items))[:, None])
        return float(np.mean(leave_one_out.argmax(axis=1) == class_indices))

    gain = accuracy(tuned.high_ngram_weight) - accuracy(tuned.ngram_weight)
    return tuned.high_ngram_weight if gain >= tuned.least_ngram_gain else tuned.ngram_weight


def _problem(training: TrainingSet, items: Encoded) -> tuple[Encoded, csr_array]:
    """Items and their targets. While examples are few, each class's name is one more."""
    class_indices = training.class_indices
    if len(items) <= ALWAYS_REFIT and (names := training.names()):
        items, class_indices = items + names, np.concatenate([class_indices, np.arange(len(names))])
    return items, one_hot(class_indices, len(training.classes))


def _with_closest_mates(training: TrainingSet, vectors: Floats, rows: Ints) -> Ints:
    """Each row, then its near-copies and its next few class-mates, padded with -1."""
    tuned = parameters.TUNED
    groups = np.full((len(rows), 1 + MOST_MATES), -1)
    groups[:, 0] = rows
    for class_index in np.unique(training.class_indices[rows]):
        members = np.flatnonzero(training.class_indices == class_index)[: 2 * VALIDATION_SIZE]
        places = np.flatnonzero(training.class_indices[rows] == class_index)
        cosines = vectors[rows[places]] @ vectors[members].T
        cosines[rows[places, None] == members] = -np.inf
        counts = (cosines > tuned.near_copy).sum(axis=1) + min(
            (len(members) + 1) // 4, tuned.close_mates
        )
        nearest = members[np.argsort(-cosines)[:, : min(MOST_MATES, len(members) // 2)]]
        width = nearest.shape[1]
        groups[places, 1 : 1 + width] = np.where(np.arange(width) < counts[:, None], nearest, -1)
    return groups[:, (groups >= 0).any(axis=0)]


def one_hot(class_indices: Ints, count: int) -> csr_array:
    """An example of no class is a row of zeros."""
    rows = np.flatnonzero(class_indices != NO_CLASS)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, class_indices[rows])), shape=(len(class_indices), count))
