"""What is grouped, what a group is, and the tests that every grouping puts its groups to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans

from newkind.arrays import Flags, Floats, Ints
from newkind.discovery.parameters import PARAMETERS
from newkind.encoders.encoded import Encoded
from newkind.methods.base import NO_CLASS

MIN_SIZE = 5  # different items
MOST_POINTS = 20_000  # are partitioned; the rest join the nearest group
LEAST_DISMISSED = 3  # items, to keep a group from being proposed
MOST_COMPARED = 1000  # of a group's items, with the dismissed ones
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
    dismissed: Flags
    """The examples of no class or, where none are kept, the pooled items that score as such."""
    small_classes: Ints
    """Those with few examples or none. Their names are among the items, as examples."""
    multi_label: bool = False

    def __getitem__(self, rows: Ints | slice) -> "Sample":
        by_row = ("items", "class_indices", "scores", "unknown", "dismissed")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @cached_property
    def shown_classes(self) -> Ints:
        """`class_indices` without the small classes, which cannot show what a class looks like."""
        is_small = np.isin(self.class_indices, self.small_classes)
        return np.where(is_small, NO_CLASS, self.class_indices)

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
    classes = np.setdiff1d(np.flatnonzero(sample.class_sizes > 1), sample.small_classes)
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


def similarity_within(vectors: Floats) -> Floats:
    """Each vector's mean cosine to the others."""
    similarity: Floats = (vectors @ vectors.sum(axis=0) - 1) / max(len(vectors) - 1, 1)
    return similarity


def inliers(points: Floats, rows: Ints) -> Ints:
    if len(rows) < 2:
        return rows
    similarity = similarity_within(points[rows])
    return rows[similarity >= PARAMETERS.outlier_ratio * np.quantile(similarity, 0.75)]


def core_of(sample: Sample, points: Floats, rows: Ints, strictness: float = 1) -> Ints:
    """The rows without the outliers among them, most typical first.

    There are none unless they cohere. `strictness` multiplies the least cohesion.
    """
    if len(rows) < 2:
        return rows
    rows = typical_first(points, inliers(points, rows))
    # Any few items can be found that are somewhat alike, so a small group has more to prove.
    chance = max(len(rows), 1) ** -0.5
    needed = strictness * PARAMETERS.least_cohesion + PARAMETERS.chance_cohesion * chance
    needed = min(needed, PARAMETERS.broad_cohesion + chance)
    if not len(rows) or similarity_within(sample.items.vectors[rows]).mean() < needed:
        return rows[:0]
    return rows


def was_dismissed(sample: Sample, rows: Ints) -> bool:
    """Whether dismissed items lie at the heart of these, and are mixed in with them."""
    dismissed = np.flatnonzero(sample.dismissed)
    if len(dismissed) < LEAST_DISMISSED or not len(rows):
        return False
    vectors, rows = sample.items.vectors, np.sort(rows)[:MOST_COMPARED]
    heart = np.quantile(similarity_within(vectors[rows]), PARAMETERS.heart_quantile)
    is_near = vectors[dismissed] @ vectors[rows].mean(axis=0) >= heart - 1e-6
    if len(near := dismissed[is_near]) < LEAST_DISMISSED:
        return False
    # Some of a neighbouring topic lie at the heart too, but their nearest items are each other.
    others = np.append(rows, np.setdiff1d(dismissed, rows))
    cosines = vectors[near[:MOST_COMPARED]] @ vectors[others].T
    cosines[near[:MOST_COMPARED, None] == others] = -1
    count = min(MIN_SIZE, len(others) - 1)
    mixing = np.mean(np.argpartition(cosines, -count)[:, -count:] < len(rows))
    return bool(mixing >= PARAMETERS.least_mixing * len(rows) / (len(rows) + len(near)))
