"""Partition points without being told into how many groups."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from newkind.arrays import Floats, Ints
from newkind.discovery.grouping.space import group_sums, nearest
from newkind.discovery.parameters import PARAMETERS

TREE_SIZE = 4000
RATED = 6000  # points that are enough to rate a cut
SILHOUETTES = 3000  # of them have their silhouettes taken
MANY = 200  # groups


def partition(
    points: Floats, smoothed: Floats, class_indices: Ints, *, granularity: float = 1
) -> Ints:
    """A group number for each point. The points must be in a shuffled order.

    Ward's tree is cut where groups stand best apart and best agree with the known classes,
    which `class_indices` gives (negative without one). `granularity` multiplies the group count.
    """
    sample = smoothed[:TREE_SIZE]
    gaps = 1 - squareform(sample @ sample.T, checks=False)  # half the squared distances
    tree = linkage(np.sqrt(gaps.clip(0, out=gaps), dtype=np.float64), "ward")
    known = np.flatnonzero(class_indices[:RATED] >= 0)

    def centres(count: float) -> Floats:
        return group_sums(sample, fcluster(tree, max(1, round(count)), "maxclust") - 1)

    @cache
    def rating(count: float) -> float:
        groups = nearest(smoothed[:RATED], centres(count))
        total = _silhouette(points[:RATED], groups)
        total += PARAMETERS.smoothed_weight * _silhouette(smoothed[:RATED], groups)
        if len(known):
            agreement = adjusted_rand_score(class_indices[known], groups[known])
            total += PARAMETERS.agreement_weight * agreement
        # Splitting a class by phrasing stands nearly as well apart, so fewer groups win ties.
        return float(total * count**-PARAMETERS.count_penalty)

    most = max(2, len(sample) / 4)
    rough = 2
    for fewer, count in pairwise(np.unique(np.geomspace(2, most, 14).round())):
        rough = max(rough, count, key=rating)
        # Fine cuts are the slowest to rate, and there the rating does not rise again once it falls.
        if count > MANY and rating(count) < rating(fewer):
            break
    best = max(np.unique((rough * np.geomspace(0.7, 1.45, 11)).clip(2, most).round()), key=rating)

    groups = nearest(smoothed, centres(best * granularity))
    for _ in range(2):
        groups = nearest(smoothed, group_sums(smoothed, groups))
    return groups


def _silhouette(points: Floats, groups: Ints) -> float:
    """The mean silhouette by cosine distance, which takes group sums and no pair of points."""
    sizes = np.bincount(groups).astype(np.float32)
    if len(sizes) < 2:
        return 0
    means = group_sums(points, groups) / sizes[:, None]
    sampled = slice(None, None, max(len(points) // SILHOUETTES, 1))
    distances, groups = 1 - points[sampled] @ means.T, groups[sampled]
    rows = np.arange(len(groups))
    own = distances[rows, groups] * (sizes / np.maximum(sizes - 1, 1))[groups]
    distances[rows, groups] = np.inf
    other = distances.min(axis=1)
    widths = (other - own) / np.maximum(np.maximum(own, other), 1e-6)
    return float(np.mean(widths * (sizes[groups] > 1)))
