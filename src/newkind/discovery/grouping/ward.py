"""Group the pool together with the examples, which show what a class looks like."""

import numpy as np

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.groups import (
    MIN_SIZE,
    MOST_POINTS,
    POOLED,
    Group,
    Sample,
    core_of,
    merged,
    new_group,
    typical_first,
    was_dismissed,
)
from newkind.discovery.grouping.neighbours import neighbourhoods
from newkind.discovery.grouping.partition import partition
from newkind.discovery.grouping.space import embed, group_sums, nearest
from newkind.discovery.parameters import PARAMETERS


def ward_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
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
        if len(novel) and was_dismissed(sample, novel):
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


def _classes_of(class_indices: Ints, class_sizes: Ints) -> Ints:
    """The known classes that have a good part of their examples in this group, or fill it."""
    counts = np.bincount(class_indices[class_indices >= 0], minlength=len(class_sizes))
    of_class = PARAMETERS.class_share * np.maximum(class_sizes, 1)
    return np.flatnonzero(counts >= of_class.clip(max=PARAMETERS.group_share * len(class_indices)))
