"""Update a large model without fitting it again: a small second fit mends what has changed."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints, places
from newkind.encoders.encoded import Encoded
from newkind.methods import parameters, threshold
from newkind.methods.base import NO_CLASS, Names, Rows, TrainingSet, truths_of
from newkind.methods.kernel import full_fit
from newkind.methods.kernel.base import Base, Correction, Edits, Lookup, hashed, spread
from newkind.methods.kernel.ridge import ExactFit
from newkind.methods.threshold import Evidence

MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
CANDIDATES = 4096  # of which half the anchors are chosen
NAMED_UNTIL = 50  # examples of a described class, beside which its name no longer matters


def edits_since(base: Base, training: TrainingSet) -> Edits | None:
    """None if the base is not worth correcting, or has an item or a class that is now gone."""
    recent = ~np.isin(training.numbers, base.numbers)
    lost = ~np.isin(base.numbers, training.numbers)
    if (
        len(base.numbers) <= full_fit.ALWAYS_REFIT
        or recent.sum() > min(MOST_RECENT, len(base.numbers) // 10)
        or not np.isin(base.classes, training.classes).all()
    ):
        return None
    numbers = training.numbers[recent]
    relabelled = numbers[:0]
    if lost.any():
        if base.digests is None or training.digests is None:
            return None
        if len(np.intersect1d(base.digests[lost], training.digests[recent])) < lost.sum():
            return None
        relabelled = numbers[places(base.digests[lost], training.digests[recent])]
    return Edits(numbers, relabelled, base.numbers[lost], base.class_indices[lost], base.classes)


def base_before(edits: Edits, training: TrainingSet, at_hand: Base | None) -> Base:
    """The base that these edits were made to. It is fitted again unless it is at hand."""
    kept = np.flatnonzero(~np.isin(training.numbers, edits.recent))
    rows = np.append(kept, places(edits.relabelled, training.numbers))
    numbers = np.append(training.numbers[kept], edits.former_numbers)
    former = np.full(len(training.classes) + 1, NO_CLASS)
    former[places(edits.former_classes, training.classes)] = range(len(edits.former_classes))
    class_indices = np.append(former[training.class_indices[kept]], edits.former_indices)
    order = np.lexsort(
        [class_indices, rows if training.digests is None else training.digests[rows]]
    )
    before = TrainingSet(
        Rows(training.items, rows[order]),
        numbers[order],
        class_indices[order],
        edits.former_classes,
        digests=None if training.digests is None else training.digests[rows[order]],
    )
    return full_fit.fit_base(before, at_hand)


def correct(
    base: Base, edits: Edits | None, training: TrainingSet, recent: Encoded
) -> Correction | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(training.numbers, base.numbers)
    items, class_indices = recent, training.class_indices[~is_old]
    if names := _needed_names(training):
        items, class_indices = items + names.items, np.append(class_indices, names.class_indices)
    if not len(items):
        return None
    base_indices, count = places(base.classes, training.classes), len(training.classes)
    scores = spread(base.expansion(items), base_indices, count)

    near = training.likeliest(scores.max(axis=0), CANDIDATES + len(items))
    far = np.flatnonzero(is_old)[: ANCHORS // 2]  # a random half holds the far classes still
    near = np.setdiff1d(near[is_old[near]], far)
    candidates = training.items[np.concatenate([far, near])]
    nearness = (candidates.vectors @ items.vectors.T).max(axis=1)
    nearness[: len(far)] = np.inf
    anchors = candidates[np.argsort(-nearness, kind="stable")[: ANCHORS + len(items)]]

    # A fit is linear in its targets, so a relabelled example needs only their difference.
    if edits:
        former = truths_of(edits.former_indices, len(base.classes)).astype(np.float32)
        scores[places(edits.relabelled, edits.recent)] = spread(former, base_indices, count)
    errors = truths_of(class_indices, count) - scores
    identity = np.eye(min(errors.shape), dtype=np.float32)
    targets, mixing = (identity, errors) if len(items) < count else (errors, identity)
    padded = csr_array(np.pad(targets, [(0, len(anchors)), (0, 0)]))
    solved = ExactFit(items + anchors, padded, base.expansion.similarity, parameters.TUNED.ridge)
    return Correction(solved.expansion, mixing)


def _needed_names(training: TrainingSet) -> Names | None:
    """A large base has no names, so that it outlives a change of them."""
    if training.described is None or len(training) <= full_fit.ALWAYS_REFIT:
        return None
    needy = training.described & (training.sizes < NAMED_UNTIL)
    if not needy.any() or not (names := training.names()):
        return None
    rows = np.flatnonzero(needy[names.class_indices])
    return Names(names.items[rows], names.class_indices[rows])


def evidence(
    base: Base, correction: Correction | None, training: TrainingSet
) -> tuple[Evidence, Ints, Floats | np.float32]:
    """The base's held-out scores as they now stand, their places, and what was added to them."""
    base_indices, count = places(base.classes, training.classes), len(training.classes)
    stayed = np.flatnonzero(np.isin(base.validation, training.numbers))
    rows = places(base.validation[stayed], training.numbers)
    shift = correction(training.items[rows]) if correction and len(rows) else np.float32(0)
    leave_one_out = spread(base.leave_one_out[stayed], base_indices, count) + shift
    background = spread(base.expansion.background[None], base_indices, count)[0]
    return (
        Evidence(
            training.class_indices[rows],
            base.copies[stayed],
            as_if_new(leave_one_out, training, rows),
            spread(base.leave_group_out[stayed], base_indices, count) + shift,
            spread(base.leave_class_out, base_indices, count),
            background + correction.expansion.background @ correction.mixing
            if correction
            else background,
        ),
        stayed,
        shift,
    )


def as_if_new(leave_one_out: Floats, training: TrainingSet, rows: Ints) -> Floats:
    """With several labels no one class has grown, and what little all have is let go."""
    if training.multi_label:
        return leave_one_out
    sizes = np.append(training.sizes, len(training))[training.class_indices[rows]]
    return threshold.as_if_new(leave_one_out, sizes)


def distinct_sizes(base: Base, training: TrainingSet, rows: Ints, recent: Encoded) -> Floats:
    """The classes' sizes if near-copies count as one. `rows` are those of the recent examples."""
    class_indices, count = training.class_indices, len(training.classes)
    shares = spread(base.distinct_shares[None], places(base.classes, training.classes), count)
    worth = shares[0, class_indices]
    worth[rows] = 1 / full_fit.near_copies(
        recent.vectors, class_indices[rows], np.arange(len(rows))
    )
    return np.asarray(worth @ training.targets, np.float32)


def lookup(base: Base, training: TrainingSet, rows: Ints, recent: Encoded) -> Lookup:
    numbers = np.append(base.numbers, training.numbers[rows])
    members, class_indices = training.targets.nonzero()
    hashes = np.append(base.hashes, hashed(recent.vectors))[
        places(training.numbers[members], numbers)
    ]
    order = np.argsort(hashes, kind="stable")
    return Lookup(hashes[order], class_indices[order].astype(np.int64))
