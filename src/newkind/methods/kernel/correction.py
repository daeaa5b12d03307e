"""Update a large model without fitting it again: a small second fit mends what has changed."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Ints, places
from newkind.methods.base import TrainingSet
from newkind.methods.kernel import full_fit
from newkind.methods.kernel.base import Base, Correction, spread
from newkind.methods.kernel.ridge import ExactFit

MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
CANDIDATES = 4096  # of which half the anchors are chosen


def suffices(base: Base, training: TrainingSet) -> bool:
    """Whether all the base's items and classes are left, with few added or relabelled."""
    recent = ~np.isin(training.numbers, base.numbers)
    lost = ~np.isin(base.numbers, training.numbers)
    if lost.any():
        if base.digests is None or training.digests is None:
            return False
        found = np.intersect1d(base.digests[lost], training.digests[recent])
        if len(found) < lost.sum() or not np.isin(base.classes, training.classes).all():
            return False
    most = min(MOST_RECENT, len(base.numbers) // 10)
    return len(base.numbers) > full_fit.ALWAYS_REFIT and bool(recent.sum() <= most)


def correct(base: Base, base_indices: Ints, training: TrainingSet) -> Correction | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(training.numbers, base.numbers)
    if is_old.all():
        return None
    recent = np.flatnonzero(~is_old)
    items, count = training.items[recent], len(training.classes)
    scores = spread(base.expansion(items), base_indices, count)

    near = training.likeliest(scores.max(axis=0), CANDIDATES + len(recent))
    far = np.flatnonzero(is_old)[: ANCHORS // 2]  # a random half holds the far classes still
    near = np.setdiff1d(near[is_old[near]], far)
    candidates = training.items[np.concatenate([far, near])]
    nearness = (candidates.vectors @ items.vectors.T).max(axis=1)
    nearness[: len(far)] = np.inf
    anchors = candidates[np.argsort(-nearness, kind="stable")[: ANCHORS + len(recent)]]

    # A fit is linear in its targets, so a relabelled example needs only their difference.
    rows, former = _relabelled(base, training, recent)
    scores[rows] = spread(
        full_fit.one_hot(former, len(base.classes)).toarray(), base_indices, count
    )
    errors = full_fit.one_hot(training.class_indices[recent], count).toarray() - scores
    identity = np.eye(min(errors.shape), dtype=np.float32)
    targets, mixing = (identity, errors) if len(recent) < count else (errors, identity)
    padded = csr_array(np.pad(targets, [(0, len(anchors)), (0, 0)]))
    return Correction(ExactFit(items + anchors, padded, base.ngram_weight).expansion, mixing)


def _relabelled(base: Base, training: TrainingSet, recent: Ints) -> tuple[Ints, Ints]:
    """The places in `recent` of examples that the base has, and their classes there."""
    lost = ~np.isin(base.numbers, training.numbers)
    if base.digests is None or training.digests is None:
        return recent[:0], recent[:0]
    return places(base.digests[lost], training.digests[recent]), base.class_indices[lost]
