"""Find the groups in a pool that are worth a person's attention."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.neighbours import neighbourhoods
from newkind.discovery.grouping.partition import partition
from newkind.discovery.grouping.space import embed, group_sums, nearest
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS

MIN_SIZE = 5  # different items
MOST_POINTS = 20_000  # are partitioned; the rest join the nearest group
OWNER_SHARE = 0.4  # of a class's examples, in one group, make it that class's group
LEAST_PART = 0.15  # of a known class's group must be foreign to count as a new class
LEAST_UNKNOWN_SHARE = 0.15  # of a new class's items were rejected
STRAY_LIKENESS = 0.4  # of a typical member's likeness to its group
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


@dataclass(frozen=True)
class Group:
    rows: Ints
    """Pooled items, most typical first."""
    nearest: int | None
    """The known class that is most like them."""
    new: bool
    """False where they are only new wordings of `nearest`."""


def find_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
    if sample.unknown.sum() < MIN_SIZE:
        return []
    points = embed(sample.items, sample.scores, sample.class_indices)
    groups, foreign = _divide(sample, points, granularity)

    shown = np.bincount(
        sample.class_indices[sample.class_indices >= 0], minlength=sample.scores.shape[1]
    )
    found: list[Group] = []
    wordings: dict[int, list[Ints]] = {}
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        pooled = rows[sample.class_indices[rows] == POOLED]
        owners = _owners(sample.class_indices[rows], shown)
        # A new class can hide in its known neighbour's group, as a part that has no examples.
        novel = core_of(sample, points, pooled[foreign[pooled]] if len(owners) else pooled)
        if len(novel) and _was_dismissed(sample, points, rows, novel):
            continue
        if len(novel) >= max(MIN_SIZE, len(pooled) * LEAST_PART) and (
            sample.unknown[novel].mean() >= LEAST_UNKNOWN_SHARE
        ):
            found.append(new_group(sample, novel))
            pooled = np.setdiff1d(pooled, novel)
        for owner in owners.tolist():
            agreed = pooled[sample.scores[pooled].argmax(axis=1) == owner]
            wordings.setdefault(owner, []).append(core_of(sample, points, agreed))

    found = joined(sample, points, found)
    for owner, parts in wordings.items():
        rows = np.concatenate(parts)
        rows = rows[sample.unknown[rows]]
        if len(rows) >= MIN_SIZE:
            found.append(Group(typical_first(points, rows), owner, new=False))
    return found


def joined(sample: Sample, points: Floats, groups: list[Group]) -> list[Group]:
    """Join the groups whose centres are closer than those of two classes would be."""
    if len(groups) < 2:
        return groups
    cosines = _centre_cosines([sample.items.vectors[group.rows] for group in groups])
    tree = linkage(squareform(np.maximum(1 - cosines, 0), checks=False), "average")
    families = fcluster(tree, 1 - _closest_apart(sample, len(groups)), "distance")
    parts = [
        np.concatenate([groups[place].rows for place in np.flatnonzero(families == family)])
        for family in np.unique(families)
    ]
    return [new_group(sample, typical_first(points, rows)) for rows in parts]


def _closest_apart(sample: Sample, count: int) -> float:
    """The highest cosine at which two centres still look like two classes."""
    class_indices = np.flatnonzero(np.bincount(sample.class_indices[sample.class_indices >= 0]) > 1)
    usual = 0.6 + 0.04 * np.log2(
        count + len(class_indices)
    )  # the more classes, the closer the closest
    if len(class_indices) < 4:
        return float(usual)
    cosines = _centre_cosines(
        [sample.items.vectors[sample.class_indices == class_index] for class_index in class_indices]
    )
    np.fill_diagonal(cosines, 0)
    return float(usual + np.quantile(cosines.max(axis=1), 0.9)) / 2


def _centre_cosines(groups: list[Floats]) -> Floats:
    """Between the groups' true centres: a few items' mean is noisy, and looks further off."""
    means = np.stack([vectors.mean(axis=0) for vectors in groups])
    lengths = np.sqrt([max(likeness_within(vectors).mean(), 1e-3) for vectors in groups])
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
    return rows[np.argsort(-likeness_within(points[rows]), kind="stable")]


def _divide(sample: Sample, points: Floats, granularity: float) -> tuple[Ints, Flags]:
    """Each point's group, and whether its surroundings are unknown and bare of examples."""
    head, class_indices = points[:MOST_POINTS], sample.class_indices[:MOST_POINTS]
    average = neighbourhoods(head)
    smoothed = unit(average @ unit(average @ head))
    groups = partition(head, smoothed, class_indices, granularity=granularity)
    marks = np.column_stack([sample.unknown[:MOST_POINTS], class_indices >= 0]).astype(np.float32)
    unknown, examples = (average @ (average @ marks)).T
    foreign = (unknown >= 0.4) & (examples <= 0.5 * marks[:, 1].mean())
    if len(points) > MOST_POINTS:
        groups = np.concatenate([groups, nearest(points[MOST_POINTS:], group_sums(head, groups))])
        foreign = np.concatenate([foreign, np.zeros(len(points) - MOST_POINTS, bool)])
    return groups, foreign


def likeness_within(vectors: Floats) -> Floats:
    """Each vector's mean cosine to the others."""
    likeness: Floats = (vectors @ vectors.sum(axis=0) - 1) / max(len(vectors) - 1, 1)
    return likeness


def core_of(sample: Sample, points: Floats, rows: Ints, least: float = 0.1) -> Ints:
    """The rows without the strays among them, most typical first.

    There are none unless they are alike: for many items, by a mean cosine of `least`.
    """
    if len(rows) < 2:
        return rows
    likeness = likeness_within(points[rows])
    rows = typical_first(points, rows[likeness >= STRAY_LIKENESS * np.quantile(likeness, 0.75)])
    # Any few items can be found that are somewhat alike, so a small group has more to prove.
    chance = max(len(rows), 1) ** -0.5
    needed = min(least + 0.4 * chance, 0.02 + chance)  # a large group may be a broad topic
    if not len(rows) or likeness_within(sample.items.vectors[rows]).mean() < needed:
        return rows[:0]
    return rows


def _owners(class_indices: Ints, shown: Ints) -> Ints:
    """The known classes that have a good part of their examples in this group, or fill it."""
    counts = np.bincount(class_indices[class_indices >= 0], minlength=len(shown))
    return np.flatnonzero(
        counts >= np.minimum(OWNER_SHARE * np.maximum(shown, 1), len(class_indices) / 4)
    )


def _was_dismissed(sample: Sample, points: Floats, rows: Ints, pooled: Ints) -> bool:
    """Whether examples of no class lie at the heart of the group."""
    dismissed = rows[sample.class_indices[rows] == NO_CLASS]
    centre = unit(points[np.concatenate([pooled, dismissed])].sum(axis=0, keepdims=True))[0]
    typical = points[dismissed] @ centre >= np.quantile(points[pooled] @ centre, 0.25)
    return bool(typical.sum() >= 3)
