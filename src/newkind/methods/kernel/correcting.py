"""Update a large model without fitting it again: a small second fit mends what has changed."""

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Ints, places
from newkind.methods.base import Lesson
from newkind.methods.kernel import fitting
from newkind.methods.kernel.base import Base, Correction, spread
from newkind.methods.kernel.ridge import ExactFit

MOST_RECENT = 1000  # examples that a correction may hold
ANCHORS = 1024  # old examples whose scores a correction must leave alone
CANDIDATES = 4096  # of which half the anchors are chosen


def suffices(base: Base, lesson: Lesson) -> bool:
    """Whether the lesson has all the base's items and classes, with few added or relabelled."""
    recent = ~np.isin(lesson.numbers, base.numbers)
    lost = ~np.isin(base.numbers, lesson.numbers)
    if lost.any():
        if base.digests is None or lesson.digests is None:
            return False
        found = np.intersect1d(base.digests[lost], lesson.digests[recent])
        if len(found) < lost.sum() or not np.isin(base.classes, lesson.classes).all():
            return False
    most = min(MOST_RECENT, len(base.numbers) // 10)
    return len(base.numbers) > fitting.ALWAYS_REFIT and bool(recent.sum() <= most)


def correct(base: Base, base_columns: Ints, lesson: Lesson) -> Correction | None:
    """Fit what the base gets wrong on the recent examples, and zero on old ones around them.

    With every old example as an anchor, base plus correction would be the exact full fit.
    """
    is_old = np.isin(lesson.numbers, base.numbers)
    if is_old.all():
        return None
    recent = np.flatnonzero(~is_old)
    items, count = lesson.items[recent], len(lesson.classes)
    scores = spread(base.expansion(items), base_columns, count)

    near = lesson.likeliest(scores.max(axis=0), CANDIDATES + len(recent))
    far = np.flatnonzero(is_old)[: ANCHORS // 2]  # a random half holds the far classes still
    near = np.setdiff1d(near[is_old[near]], far)
    candidates = lesson.items[np.concatenate([far, near])]
    nearness = (candidates.vectors @ items.vectors.T).max(axis=1)
    nearness[: len(far)] = np.inf
    anchors = candidates[np.argsort(-nearness, kind="stable")[: ANCHORS + len(recent)]]

    # A fit is linear in its targets, so a relabelled example needs only their difference.
    rows, former = _relabelled(base, lesson, recent)
    scores[rows] = spread(fitting.one_hot(former, len(base.classes)).toarray(), base_columns, count)
    errors = fitting.one_hot(lesson.columns[recent], count).toarray() - scores
    identity = np.eye(min(errors.shape), dtype=np.float32)
    targets, mixing = (identity, errors) if len(recent) < count else (errors, identity)
    padded = csr_array(np.pad(targets, [(0, len(anchors)), (0, 0)]))
    return Correction(ExactFit(items + anchors, padded, base.word_share).expansion, mixing)


def _relabelled(base: Base, lesson: Lesson, recent: Ints) -> tuple[Ints, Ints]:
    """The places in `recent` of examples that the base has, and their columns there."""
    lost = ~np.isin(base.numbers, lesson.numbers)
    if base.digests is None or lesson.digests is None:
        return recent[:0], recent[:0]
    return places(base.digests[lost], lesson.digests[recent]), base.columns[lost]
