"""Update a large model without fitting it again: a small second fit mends what has changed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Ints, places
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS, LazyItems, TrainingSet
from newkind.methods.kernel import full_fit
from newkind.methods.kernel.base import Base, Correction, Edits, spread
from newkind.methods.kernel.ridge import ExactFit

MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
CANDIDATES = 4096  # of which half the anchors are chosen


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
        _Rows(training.items, rows[order]),
        numbers[order],
        class_indices[order],
        edits.former_classes,
        digests=None if training.digests is None else training.digests[rows[order]],
    )
    return full_fit.fit_base(before, at_hand)


@dataclass(frozen=True)
class _Rows:
    items: LazyItems
    rows: Ints

    def __getitem__(self, rows: Ints | slice) -> Encoded:
        return self.items[self.rows[rows]]


def correct(base: Base, edits: Edits, training: TrainingSet) -> Correction | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(training.numbers, base.numbers)
    if is_old.all():
        return None
    recent = np.flatnonzero(~is_old)
    items, count = training.items[recent], len(training.classes)
    base_indices = places(base.classes, training.classes)
    scores = spread(base.expansion(items), base_indices, count)

    near = training.likeliest(scores.max(axis=0), CANDIDATES + len(recent))
    far = np.flatnonzero(is_old)[: ANCHORS // 2]  # a random half holds the far classes still
    near = np.setdiff1d(near[is_old[near]], far)
    candidates = training.items[np.concatenate([far, near])]
    nearness = (candidates.vectors @ items.vectors.T).max(axis=1)
    nearness[: len(far)] = np.inf
    anchors = candidates[np.argsort(-nearness, kind="stable")[: ANCHORS + len(recent)]]

    # A fit is linear in its targets, so a relabelled example needs only their difference.
    former = full_fit.one_hot(edits.former_indices, len(base.classes)).toarray()
    scores[places(edits.relabelled, edits.recent)] = spread(former, base_indices, count)
    errors = full_fit.one_hot(training.class_indices[recent], count).toarray() - scores
    identity = np.eye(min(errors.shape), dtype=np.float32)
    targets, mixing = (identity, errors) if len(recent) < count else (errors, identity)
    padded = csr_array(np.pad(targets, [(0, len(anchors)), (0, 0)]))
    return Correction(ExactFit(items + anchors, padded, base.ngram_weight).expansion, mixing)
