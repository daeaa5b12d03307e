"""With several labels an item, a new class shows in what the known ones leave unexplained."""

import numpy as np
from scipy.special import bdtrc

from newkind.arrays import Flags, Floats, Ints, unit
from newkind.discovery.grouping.groups import MIN_SIZE, POOLED, Group, Sample, new_group
from newkind.discovery.grouping.space import topics_of
from newkind.discovery.parameters import PARAMETERS

MOST_SEEDS, MOST_COMPARED = 2000, 8000
ROUNDS = 4


def residual_groups(sample: Sample, *, granularity: float = 1) -> list[Group]:
    """Directions in which many pooled items lie far out, and hardly any example."""
    pooled = sample.class_indices == POOLED
    if pooled.sum() < MIN_SIZE or not sample.class_sizes.any():
        return []
    points, free, tried = _residuals(sample), np.ones(len(pooled), bool), ~pooled
    usual = pooled.mean()  # of any group that is only more of the same
    reach, groups = PARAMETERS.residual_reach * granularity**0.25, []
    for seed, neighbours in _seeds(points, pooled):
        if tried[seed]:
            continue
        rows = _grown(points, neighbours[free[neighbours]], free, reach)
        tried[neighbours] = tried[rows] = True
        members = rows[pooled[rows]]
        if (
            len(members) >= MIN_SIZE
            and 1 - pooled[rows].mean() <= PARAMETERS.residual_example_ratio * (1 - usual)
            and bdtrc(len(members) - 1, len(rows), usual) < PARAMETERS.residual_chance
        ):
            groups.append(new_group(sample, members))
            free[members] = False
    return groups


def _residuals(sample: Sample) -> Floats:
    """Unit rows of meaning and wording, less all that a linear fit to the scores explains."""
    items, scores = sample.items, sample.scores.clip(0, 1)
    wording = PARAMETERS.residual_ngram_weight * unit(items.ngrams @ topics_of(items))
    points = np.hstack([items.vectors, wording])
    known = np.c_[scores, np.ones(len(scores), np.float32)]
    examples = sample.class_indices != POOLED
    ridge = PARAMETERS.residual_ridge * np.eye(known.shape[1], dtype=np.float32)
    system = known[examples].T @ known[examples] + ridge
    return unit(points - known @ np.linalg.solve(system, known[examples].T @ points[examples]))


def _seeds(points: Floats, pooled: Flags) -> list[tuple[int, Ints]]:
    """Pooled rows with their neighbours. Those whose neighbours are close and pooled come first."""
    rows, count = np.flatnonzero(pooled)[:MOST_SEEDS], min(2 * MIN_SIZE, len(points))
    cosines = points[rows] @ points[:MOST_COMPARED].T
    nearest = np.argpartition(cosines, -count)[:, -count:]
    worth = (np.take_along_axis(cosines, nearest, axis=1) * pooled[nearest]).sum(axis=1)
    return [(rows[place], nearest[place]) for place in np.argsort(-worth, kind="stable")]


def _grown(points: Floats, rows: Ints, free: Flags, reach: float) -> Ints:
    """The rows that lie far enough in their common direction, furthest first."""
    for _ in range(ROUNDS):
        if not len(rows):
            break
        along = points @ unit(points[rows].mean(axis=0, keepdims=True))[0]
        rows = np.flatnonzero(free & (along >= reach))
        rows = rows[np.argsort(-along[rows], kind="stable")]
    return rows
