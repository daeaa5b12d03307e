"""Group the pool together with the examples, which show what a class looks like."""

import numpy as np

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.anchors import NO_SMALL_CLASS, anchored
from newkind.discovery.grouping.groups import (
    MIN_SIZE,
    MOST_POINTS,
    POOLED,
    Group,
    Sample,
    core_of,
    inliers,
    merged,
    new_group,
    typical_first,
    was_dismissed,
)
from newkind.discovery.grouping.neighbours import neighbourhoods
from newkind.discovery.grouping.partition import partition
from newkind.discovery.grouping.space import embed, group_sums, nearest_row
from newkind.discovery.parameters import PARAMETERS


def ward_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
    useful = sample.class_indices == POOLED if len(sample.small_classes) else sample.unknown
    if useful.sum() < MIN_SIZE:
        return []
    points = embed(sample.items, sample.scores, sample.shown_classes)
    groups, small_classes, is_novel = _divide(sample, points, granularity)

    found: list[Group] = []
    known: dict[int, list[Ints]] = {}
    for group, small_class in enumerate(small_classes.tolist()):
        pooled = np.flatnonzero((groups == group) & (sample.class_indices == POOLED))
        if small_class != NO_SMALL_CLASS:
            known[small_class] = [inliers(points, pooled)]
            continue
        classes = _classes_of(sample, groups == group)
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
        if class_index not in sample.small_classes:  # which gain from any example
            rows = rows[sample.unknown[rows]]
        if len(rows) >= MIN_SIZE:
            found.append(Group(typical_first(points, rows), class_index, new=False))
    return found


def _divide(sample: Sample, points: Floats, granularity: float) -> tuple[Ints, Ints, Flags]:
    """Each point's group; each group's small class, if it has one; and whether each point is novel:
    among unknown items, with no examples near."""
    sample, head, tail = sample[:MOST_POINTS], points[:MOST_POINTS], points[MOST_POINTS:]
    average = neighbourhoods(head)
    smoothed = unit(average @ unit(average @ head))
    groups = partition(head, smoothed, sample.shown_classes, granularity=granularity)

    count = groups.max() + 1
    taken = np.array([len(_classes_of(sample, groups == group)) > 0 for group in range(count)])
    classes = anchored(sample, head, average, groups, taken)
    groups = np.where(classes == NO_SMALL_CLASS, groups, count + classes)
    numbers, groups = np.unique(groups, return_inverse=True)

    marks = np.column_stack([sample.unknown, sample.class_indices >= 0]).astype(np.float32)
    unknown, examples = (average @ (average @ marks)).T
    is_novel = unknown >= PARAMETERS.novel_unknown_share
    is_novel &= examples <= PARAMETERS.novel_example_ratio * marks[:, 1].mean()
    if len(tail):
        groups = np.append(groups, nearest_row(tail, group_sums(head, groups)))
    return groups, (numbers - count).clip(NO_SMALL_CLASS), np.pad(is_novel, (0, len(tail)))


def _classes_of(sample: Sample, members: Flags) -> Ints:
    """The classes that have a good part of their examples in this group."""
    class_indices = sample.shown_classes[members]
    counts = np.bincount(class_indices[class_indices >= 0], minlength=len(sample.class_sizes))
    return np.flatnonzero(counts >= PARAMETERS.class_share * np.maximum(sample.class_sizes, 1))
