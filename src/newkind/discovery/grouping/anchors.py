"""Find the items of classes that have too few examples to show where they lie."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.groups import POOLED, Sample
from newkind.discovery.grouping.space import group_sums
from newkind.discovery.parameters import PARAMETERS

NO_SMALL_CLASS = -1
ROUNDS = 5


def anchored(
    sample: Sample, points: Floats, average: csr_array, groups: Ints, taken: Flags
) -> Ints:
    """Each point's small class, by soft k-means with centres held near the names and examples.

    The groups that a larger class has `taken`, and those that no small class claims, have
    centres too, and so keep their items. `average` is over each point's neighbours.
    """
    is_anchor = np.isin(sample.class_indices, sample.small_classes)
    classes, members = np.unique(sample.class_indices[is_anchor], return_inverse=True)
    if not len(classes):
        return np.full(len(points), NO_SMALL_CLASS)
    free = np.flatnonzero(taken | ~_claimed(sample, groups, classes))
    anchors = unit(
        np.vstack([group_sums(points[is_anchor], members), group_sums(points, groups)[free]])
    )
    cosines = points @ anchors.T
    # A name is further from its items than a group's centre is, so they do not compete at first.
    is_free = np.isin(groups, free)
    cosines[is_free, : len(classes)] = cosines[~is_free, len(classes) :] = -1
    for _ in range(ROUNDS):
        centres = unit(_shares(cosines).T @ points) + PARAMETERS.anchor_weight * anchors
        cosines = points @ unit(centres).T
    nearest = _shares((cosines + average @ cosines) / 2).argmax(axis=1)
    # A class that the pool lacks also draws some items, but it is not the answer to them.
    is_lacking = _unknown_shares(sample, nearest) > PARAMETERS.most_claimed_unknown
    small_classes = np.append(classes, np.full(len(free), NO_SMALL_CLASS))
    return np.where(is_lacking[nearest], NO_SMALL_CLASS, small_classes[nearest])


def _claimed(sample: Sample, groups: Ints, classes: Ints) -> Flags:
    """Whether one of these classes scores nearly as high in a group as it does in any."""
    scores = group_sums(sample.scores, groups) / np.bincount(groups)[:, None]
    own = scores[:, classes]
    claimed: Flags = (own >= PARAMETERS.claim_ratio * own.max(axis=0)).any(axis=1)
    unknown = _unknown_shares(sample, groups)
    # So is a group that they answer, which would not be proposed as new.
    claimed |= np.isin(scores.argmax(axis=1), classes) & (unknown < PARAMETERS.least_unknown_share)
    claimed &= unknown <= PARAMETERS.most_claimed_unknown
    return claimed


def _unknown_shares(sample: Sample, groups: Ints) -> Floats:
    pooled = np.bincount(groups, sample.class_indices == POOLED)
    return (np.bincount(groups, sample.unknown) / np.maximum(pooled, 1)).astype(np.float32)


def _shares(cosines: Floats) -> Floats:
    """(points, centres). A centre that has much gives some up, or a vague name would take all."""
    shares: Floats = softmax(cosines / PARAMETERS.temperature, axis=1)
    for _ in range(3):
        shares /= (shares.sum(axis=0) + 1e-6) ** PARAMETERS.balance
        shares /= shares.sum(axis=1, keepdims=True)
    return shares
