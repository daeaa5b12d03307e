"""Find the groups in a pool that are worth a person's attention."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.neighbours import neighbourhoods
from newkind.discovery.grouping.partition import partition
from newkind.discovery.grouping.space import embed, group_sums, nearest
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS

MIN_SIZE = 5  # different items
MOST_POINTS = 20_000  # are partitioned; the rest join the nearest group
POOLED = -2


@dataclass(frozen=True)
class Sample:
    """Pooled items and a sample of the examples, together in a shuffled order."""

    items: Encoded
    class_indices: Ints
    """An example's class or NO_CLASS; POOLED for a pooled item."""
    scores: Floats
    """(items, classes)."""
    unknown: Flags
    """The pooled items that the model rejects."""

    @cached_property
    def class_sizes(self) -> Ints:
        known = self.class_indices[self.class_indices >= 0]
        return np.bincount(known, minlength=self.scores.shape[1])


@dataclass(frozen=True)
class Group:
    rows: Ints
    """Pooled items, most typical first."""
    nearest: int | None
    """The known class that is most like them."""
    new: bool
    """False where they belong to `nearest`."""


def find_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
    if sample.unknown.sum() < MIN_SIZE:
        return []
    points = embed(sample.items, sample.scores, sample.class_indices)
    groups, is_novel = _divide(sample, points, granularity)

    found: list[Group] = []
    known: dict[int, list[Ints]] = {}
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        pooled = rows[sample.class_indices[rows] == POOLED]
        classes = _classes_of(sample.class_indices[rows], sample.class_sizes)
        # A new class can hide in its known neighbour's group, as a part that has no examples.
        novel = core_of(sample, points, pooled[is_novel[pooled]] if len(classes) else pooled)
        if len(novel) and _was_dismissed(sample, points, rows, novel):
            continue
        if len(novel) >= max(MIN_SIZE, len(pooled) * PARAMETERS.least_novel_share) and (
            sample.unknown[novel].mean() >= PARAMETERS.least_unknown_share
        ):
            found.append(new_group(sample, novel))
            pooled = np.setdiff1d(pooled, novel)
        for class_index in classes.tolist():
            agreed = pooled[sample.scores[pooled].argmax(axis=1) == class_index]
            known.setdefault(class_index, []).append(core_of(sample, points, agreed))

    found = merged(sample, points, found)
    for class_index, parts in known.items():
        rows = np.concatenate(parts)
        rows = rows[sample.unknown[rows]]
        if len(rows) >= MIN_SIZE:
            found.append(Group(typical_first(points, rows), class_index, new=False))
    return found


def merged(sample: Sample, points: Floats, groups: list[Group]) -> list[Group]:
    """Merge the groups whose centres are closer than those of two classes would be."""
    if len(groups) < 2:
        return groups
    cosines = _centre_cosines([sample.items.vectors[group.rows] for group in groups])
    tree = linkage(squareform(np.maximum(1 - cosines, 0), checks=False), "average")
    families = fcluster(tree, 1 - _merge_cosine(sample, len(groups)), "distance")
    parts = [
        np.concatenate([groups[place].rows for place in np.flatnonzero(families == family)])
        for family in np.unique(families)
    ]
    return [new_group(sample, typical_first(points, rows)) for rows in parts]


def _merge_cosine(sample: Sample, count: int) -> float:
    """The highest cosine at which two centres still look like two classes."""
    classes = np.flatnonzero(sample.class_sizes > 1)
    usual = PARAMETERS.merge_cosine + PARAMETERS.merge_cosine_step * np.log2(count + len(classes))
    if len(classes) < 4:
        return float(usual)
    cosines = _centre_cosines([sample.items.vectors[sample.class_indices == c] for c in classes])
    np.fill_diagonal(cosines, 0)
    return float(usual + np.quantile(cosines.max(axis=1), PARAMETERS.merge_quantile)) / 2


def _centre_cosines(groups: list[Floats]) -> Floats:
    """Between the groups' true centres: a few items' mean is noisy, and looks further off."""
    means = np.stack([vectors.mean(axis=0) for vectors in groups])
    lengths = np.sqrt([max(similarity_within(vectors).mean(), 1e-3) for vectors in groups])
    cosines: Floats = means @ means.T / np.outer(lengths, lengths)
    return cosines


def split_in_two(sample: Sample) -> list[Group]:
    """All the pooled items as two groups, or none if they are too few."""
    pooled, vectors = np.flatnonzero(sample.class_indices == POOLED), sample.items.vectors
    if len(np.unique(vectors[pooled], axis=0)) < 4:
        return []
    sides = KMeans(2, n_init=8, random_state=0).fit_predict(vectors[pooled])
    return [new_group(sample, typical_first(vectors, pooled[sides == side])) for side in (0, 1)]


def new_group(sample: Sample, rows: Ints) -> Group:
    totals = sample.scores[rows].sum(axis=0)
    return Group(rows, int(totals.argmax()) if len(totals) else None, new=True)


def typical_first(points: Floats, rows: Ints) -> Ints:
    return rows[np.argsort(-similarity_within(points[rows]), kind="stable")]


def _divide(sample: Sample, points: Floats, granularity: float) -> tuple[Ints, Flags]:
    """Each point's group, and whether it is novel: among unknown items, with no examples near."""
    head, class_indices = points[:MOST_POINTS], sample.class_indices[:MOST_POINTS]
    average = neighbourhoods(head)
    smoothed = unit(average @ unit(average @ head))
    groups = partition(head, smoothed, class_indices, granularity=granularity)
    marks = np.column_stack([sample.unknown[:MOST_POINTS], class_indices >= 0]).astype(np.float32)
    unknown, examples = (average @ (average @ marks)).T
    is_novel = unknown >= PARAMETERS.novel_unknown_share
    is_novel &= examples <= PARAMETERS.novel_example_ratio * marks[:, 1].mean()
    if len(points) > MOST_POINTS:
        groups = np.concatenate([groups, nearest(points[MOST_POINTS:], group_sums(head, groups))])
        is_novel = np.concatenate([is_novel, np.zeros(len(points) - MOST_POINTS, bool)])
    return groups, is_novel


def similarity_within(vectors: Floats) -> Floats:
    """Each vector's mean cosine to the others."""
    similarity: Floats = (vectors @ vectors.sum(axis=0) - 1) / max(len(vectors) - 1, 1)
    return similarity


def core_of(sample: Sample, points: Floats, rows: Ints, strictness: float = 1) -> Ints:
    """The rows without the outliers among them, most typical first.

    There are none unless they cohere. `strictness` multiplies the least cohesion.
    """
    if len(rows) < 2:
        return rows
    similarity = similarity_within(points[rows])
    inliers = similarity >= PARAMETERS.outlier_ratio * np.quantile(similarity, 0.75)
    rows = typical_first(points, rows[inliers])
    # Any few items can be found that are somewhat alike, so a small group has more to prove.
    chance = max(len(rows), 1) ** -0.5
    needed = strictness * PARAMETERS.least_cohesion + PARAMETERS.chance_cohesion * chance
    needed = min(needed, PARAMETERS.broad_cohesion + chance)
    if not len(rows) or similarity_within(sample.items.vectors[rows]).mean() < needed:
        return rows[:0]
    return rows


def _classes_of(class_indices: Ints, class_sizes: Ints) -> Ints:
    """The known classes that have a good part of their examples in this group, or fill it."""
    counts = np.bincount(class_indices[class_indices >= 0], minlength=len(class_sizes))
    of_class = PARAMETERS.class_share * np.maximum(class_sizes, 1)
    return np.flatnonzero(counts >= of_class.clip(max=PARAMETERS.group_share * len(class_indices)))


def _was_dismissed(sample: Sample, points: Floats, rows: Ints, pooled: Ints) -> bool:
    """Whether examples of no class lie at the heart of the group."""
    dismissed = rows[sample.class_indices[rows] == NO_CLASS]
    centre = unit(points[np.concatenate([pooled, dismissed])].sum(axis=0, keepdims=True))[0]
    typical = points[dismissed] @ centre >= np.quantile(points[pooled] @ centre, 0.25)
    return bool(typical.sum() >= 3)
