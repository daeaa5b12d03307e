"""Divide the pool into groups that are worth a person's attention."""

from dataclasses import replace

import numpy as np

from newkind.arrays import Ints
from newkind.discovery.floods import NO_FLOOD
from newkind.discovery.grouping.birch import birch_groups
from newkind.discovery.grouping.groups import (
    LEAST_DISMISSED,
    MIN_SIZE,
    POOLED,
    Group,
    Sample,
    new_group,
    typical_first,
    was_dismissed,
)
from newkind.discovery.grouping.residuals import residual_groups
from newkind.discovery.grouping.ward import ward_groups
from newkind.discovery.parameters import PARAMETERS

GROUPINGS = {"ward": ward_groups, "birch": birch_groups}


def find_groups(sample: Sample, floods: Ints, grouping: str, granularity: float) -> list[Group]:
    """Each flood is a group of its own, and the rest are grouped as if it were not there."""
    rest = np.flatnonzero(floods == NO_FLOOD)
    groups = []
    if sample.multi_label:
        found = residual_groups(sample[rest], granularity=granularity)
        groups = [replace(group, rows=rest[group.rows]) for group in found]
        rest = np.setdiff1d(rest, [row for group in groups for row in group.rows])
    for group in GROUPINGS[grouping](sample[rest], granularity=granularity):
        rows = rest[group.rows]
        # Items that merely share several known labels form groups too.
        mixture = sample.multi_label and group.new and sample.unknown[rows].mean() < 0.5
        if not mixture and not was_dismissed(sample, rows):
            groups.append(replace(group, rows=rows))
    for flood in np.unique(floods[floods != NO_FLOOD]):
        rows = np.flatnonzero(floods == flood)
        if flooded := _flood_group(sample[rows]):
            groups.append(replace(flooded, rows=rows[flooded.rows]))
    return groups


def _flood_group(flood: Sample) -> Group | None:
    pooled = np.flatnonzero(flood.class_indices == POOLED)
    if len(pooled) < MIN_SIZE or flood.dismissed.sum() >= LEAST_DISMISSED:
        return None
    group = new_group(flood, typical_first(flood.items.vectors, pooled))
    if flood.class_sizes.any():
        known = Group(group.rows, int(flood.class_sizes.argmax()), new=False)
        return known if flood.unknown.sum() >= MIN_SIZE else None
    # Nobody has seen it yet, so it is proposed even where the model gives it a class.
    return replace(group, new=bool(flood.unknown[pooled].mean() >= PARAMETERS.least_unknown_share))
