"""Fit a whole training set, and score some of its examples as if they had not been learned."""

import numpy as np
from scipy.sparse import csr_array, vstack

from newkind.arrays import Floats, Ints
from newkind.encoders.encoded import Encoded
from newkind.methods import parameters
from newkind.methods.base import NO_CLASS, TrainingSet, one_hot
from newkind.methods.kernel.base import Base, hashed
from newkind.methods.kernel.choosing import choose
from newkind.methods.kernel.ranking import Ranking, familiarity
from newkind.methods.kernel.ridge import NOBODY, Fit, fit
from newkind.methods.kernel.similarity import Similarity

ALWAYS_REFIT = 2000  # up to this many examples, a full fit is quick
VALIDATION_SIZE = 2000  # examples held out to calibrate and to estimate accuracy
FEWEST_VALIDATED = 5  # of each class, so that small ones beside huge ones have a say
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
    items, class_indices, targets = _with_names(training)
    similarity, with_categories = choose(training, items)
    validation = _validation(training)
    ranking = _ranking(items, targets, with_categories, validation)
    solved = fit(items, targets, similarity, _ridge(training))
    vectors = similarity.fields.vectors(items.parts) if items.fields else items.vectors
    copies = near_copies(vectors[: len(training)], training.class_indices, validation)
    groups = np.hstack(
        [
            _with_closest_mates(training, vectors, validation),
            _repeated_names(training, vectors, class_indices, validation),
        ]
    )
    return Base(
        solved.expansion,
        ranking,
        training.numbers,
        training.class_indices,
        training.digests,
        training.classes,
        hashed(items.vectors[: len(training)]),
        _distinct_shares(training, validation, copies),
        training.numbers[validation],
        copies,
        *solved.held_out(groups[:, (groups != NOBODY).any(axis=0) | (not len(groups))]),
        _leave_class_out(solved, training),
    )


def _ranking(
    items: Encoded, targets: csr_array, similarity: Similarity | None, held_out: Ints
) -> Ranking | None:
    if similarity is None:
        return None
    solved, fields = (
        fit(items, targets, similarity, parameters.RECORDS.ranking_ridge),
        similarity.fields,
    )
    parts = items.parts
    hashes = parts.hashes[fields.spread(fields.value, parts, 0) > 0]
    values, counts = np.unique(hashes, return_counts=True)
    familiar = familiarity(fields, values[counts > 1], items[held_out])
    return Ranking(solved.expansion, values[counts > 1], solved.leave_one_out(held_out), familiar)


def _validation(training: TrainingSet) -> Ints:
    """The rows of a random sample, then of a few more for classes that it passed over."""
    rows = np.flatnonzero(training.class_indices != NO_CLASS)
    by_class = rows[np.argsort(training.class_indices[rows], kind="stable")]
    sizes = np.bincount(training.class_indices[rows])
    ranks = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    if training.multi_label:  # an item with no label says as much about each class as any other
        rows = np.arange(len(training))
    more = np.setdiff1d(by_class[ranks < FEWEST_VALIDATED], rows[:VALIDATION_SIZE])
    return np.append(rows[:VALIDATION_SIZE], more[: VALIDATION_SIZE // 4])


def near_copies(vectors: Floats, class_indices: Ints, rows: Ints) -> Floats:
    """For each of these rows, how many of its class are nearly the same, itself included."""
    copies = np.ones(len(rows), np.float32)
    for class_index in np.unique(class_indices[rows]):
        members, own = (
            np.flatnonzero(class_indices == class_index),
            class_indices[rows] == class_index,
        )
        sample = members[: 2 * VALIDATION_SIZE]
        alike = vectors[rows[own]] @ vectors[sample].T > parameters.TUNED.near_copy
        alike &= rows[own, None] != sample
        copies[own] += alike.sum(axis=1) * len(members) / len(sample)
    return copies


def _distinct_shares(training: TrainingSet, rows: Ints, copies: Floats) -> Floats:
    class_indices, count = training.class_indices[rows], len(training.classes)
    class_indices, copies = (one[class_indices != NO_CLASS] for one in (class_indices, copies))
    seen = np.bincount(class_indices, minlength=count)
    shares = np.bincount(class_indices, 1 / copies, count) / np.maximum(seen, 1)
    return np.where(seen, shares, 1).astype(np.float32)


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
            if training.multi_label:  # their other classes are rightly given
                scores[-1][solved.targets[rows[:SCORED_A_CLASS]].nonzero()] = 0
            budget -= max(len(rows), SCORED_A_CLASS)
    return np.concatenate(scores)


def hold_out_all(training: TrainingSet) -> tuple[Floats, Ranking | None]:
    items, _, targets = _with_names(training)
    similarity, with_categories = choose(training, items)
    rows = np.arange(len(training))
    scores = fit(items, targets, similarity, _ridge(training)).leave_one_out(rows)
    return scores, _ranking(items, targets, with_categories, rows)


def _ridge(training: TrainingSet) -> float:
    return (parameters.SEVERAL if training.multi_label else parameters.TUNED).ridge


def _with_names(training: TrainingSet) -> tuple[Encoded, Ints, csr_array]:
    """Items, their classes and their targets. While examples are few, each name is one more."""
    names = training.names() if len(training) <= ALWAYS_REFIT else None
    if names is None:
        return training.items[:], training.class_indices, training.targets
    return (
        training.items[:] + names.items if len(training) else names.items,
        np.append(training.class_indices, names.class_indices),
        vstack([training.targets, one_hot(names.class_indices, len(training.classes))], "csr"),
    )


def _with_closest_mates(training: TrainingSet, vectors: Floats, rows: Ints) -> Ints:
    """Each row, then its near-copies and its next few class-mates, padded with NOBODY."""
    tuned = parameters.TUNED
    groups = np.full((len(rows), 1 + MOST_MATES), NOBODY)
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
        groups[places, 1 : 1 + width] = np.where(
            np.arange(width) < counts[:, None], nearest, NOBODY
        )
    return groups


def _repeated_names(
    training: TrainingSet, vectors: Floats, class_indices: Ints, rows: Ints
) -> Ints:
    """(rows, 1): the row of the class's name, where the example only repeats it; else NOBODY."""
    names = slice(len(training), None)
    alike = vectors[rows] @ vectors[names].T > parameters.TUNED.near_copy
    alike &= class_indices[rows, None] == class_indices[names]
    found = np.where(alike, np.arange(len(vectors))[names], NOBODY)
    return np.asarray(found.max(axis=1, keepdims=True, initial=NOBODY))
