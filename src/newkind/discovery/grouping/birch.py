"""Group the unknown items with BIRCH (Zhang, Ramakrishnan and Livny 1996), as OpenCML does."""

import numpy as np
from sklearn.cluster import Birch
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from newkind.arrays import Floats, Ints, unit
from newkind.discovery.grouping.groups import (
    MIN_SIZE,
    MOST_POINTS,
    POOLED,
    Group,
    Sample,
    core_of,
    merged,
    new_group,
    similarity_within,
    typical_first,
    was_dismissed,
)
from newkind.discovery.grouping.partition import partition
from newkind.discovery.grouping.space import group_sums, nearest
from newkind.discovery.parameters import PARAMETERS

MOST_WIDTH = 32
LEAF_RADIUS = 0.8  # of the usual distance from an item to its third neighbour
SPARSE = 0.5  # of the mean leaf entry's size
STRICTNESS = 0.5  # about cohesion; a broad topic is hardly closer than unrelated items are


def birch_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
    unknown = np.flatnonzero(sample.unknown)
    if len(unknown) < MIN_SIZE:
        return []
    vectors = sample.items.vectors
    clusters = birch(_principal_directions(vectors[unknown]), granularity)

    # Items far from their centroid are outliers, and stay in the pool.
    cores = [
        core_of(sample, vectors, unknown[clusters == cluster], STRICTNESS)
        for cluster in range(clusters.max() + 1)
    ]
    groups = [
        new_group(sample, rows)
        for rows in cores
        if len(rows) >= MIN_SIZE and not was_dismissed(sample, rows)
    ]

    found: list[Group] = []
    known: dict[int, list[Ints]] = {}
    for group in merged(sample, vectors, groups):
        if (class_index := _class_of(sample, group.rows)) is None:
            found.append(group)
        else:
            known.setdefault(class_index, []).append(group.rows)
    return found + [
        Group(typical_first(vectors, np.concatenate(parts)), class_index, new=False)
        for class_index, parts in known.items()
    ]


def birch(points: Floats, granularity: float = 1) -> Ints:
    """A cluster number for each point. They must be unit rows in a shuffled order."""
    sample = points[:MOST_POINTS]
    # 1. One pass builds the feature tree, whose leaf entries each sum up a few close points.
    tree = Birch(threshold=_leaf_radius(sample), n_clusters=None, compute_labels=False).fit(sample)
    entries = unit(tree.subcluster_centers_.astype(np.float32))
    members = nearest(sample, entries)
    # 2. Sparse entries are outliers.
    sizes = np.bincount(members)
    dense = sizes[members] >= SPARSE * sizes.mean()
    # 3. The rest are clustered agglomeratively, each entry standing once for each of its points.
    stand_ins = unit(group_sums(sample, members))[members[dense]]
    unlabelled = np.full(len(stand_ins), POOLED)
    clusters = partition(sample[dense], stand_ins, unlabelled, granularity=granularity)
    # 4. Every point moves to the nearest centroid of a cluster that is large enough to propose.
    sizes = np.bincount(clusters)
    return nearest(points, group_sums(sample[dense], clusters)[sizes >= min(MIN_SIZE, sizes.max())])


def _principal_directions(vectors: Floats) -> Floats:
    """Among hundreds of dimensions all distances look alike, and a tree cannot sort them."""
    sample = vectors[:MOST_POINTS]
    width = min(MOST_WIDTH, vectors.shape[1], max(2, len(sample) // 6))
    with np.errstate(invalid="ignore"):  # items that are all alike have no variance to share out
        return unit(PCA(width, random_state=0).fit(sample).transform(vectors))


def _leaf_radius(points: Floats) -> float:
    """No fixed radius suits every encoder and every pool."""
    distances, _ = NearestNeighbors(n_neighbors=4).fit(points).kneighbors(points[:1000])
    return max(LEAF_RADIUS * float(np.median(distances[:, -1])), 1e-3)


def _class_of(sample: Sample, rows: Ints) -> int | None:
    """The class that has most of its examples among these items, if there is one."""
    vectors, examples = sample.items.vectors, np.flatnonzero(sample.class_indices >= 0)
    heart = np.quantile(similarity_within(vectors[rows]), PARAMETERS.heart_quantile)
    among = examples[vectors[examples] @ vectors[rows].mean(axis=0) >= heart]
    counts = np.bincount(sample.class_indices[among], minlength=len(sample.class_sizes))
    shares = counts / np.maximum(sample.class_sizes, 1)
    return int(shares.argmax()) if shares.max(initial=0) >= 0.5 else None
