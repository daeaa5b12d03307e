"""Each point's nearest neighbours: exactly among few points, and by an inverted file among many."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from newkind.arrays import Floats, Ints, blocks, unit
from newkind.discovery.grouping.space import group_sums, nearest
from newkind.discovery.parameters import PARAMETERS

EXACT_UP_TO = 3000
CELL_SIZE = 100
CELLS_A_POINT = 10  # finds about 98% of the true neighbours


def neighbourhoods(points: Floats) -> csr_array:
    """(points, points). Multiplying by it averages each row with its nearest neighbours.

    The points must be in a shuffled order.
    """
    count = int(np.clip(np.sqrt(len(points)) / 3, 4, PARAMETERS.most_neighbours))
    found = np.empty((len(points), count), np.int64)
    for rows, candidates in _searches(points, count):
        among = points[candidates].T
        for block in blocks(len(rows), 512):
            cosines = points[rows[block]] @ among
            found[rows[block]] = candidates[np.argpartition(cosines, -count)[:, -count:]]
    shares = np.full(found.size, 1 / count, np.float32)
    return csr_array((shares, found.ravel(), np.arange(len(points) + 1) * count), (len(found),) * 2)


def _searches(points: Floats, count: int) -> Iterator[tuple[Ints, Ints]]:
    """Rows, and where to look for their neighbours: among all points that are near their cell."""
    everyone = np.arange(len(points))
    if len(points) <= EXACT_UP_TO:
        yield everyone, everyone
        return
    centres = unit(group_sums(points, nearest(points, points[: len(points) // CELL_SIZE])))
    cosines = points @ centres.T
    homes = cosines.argmax(axis=1)
    reach = min(CELLS_A_POINT, len(centres))
    is_near = (cosines >= np.partition(cosines, -reach)[:, -reach, None]).T
    for cell in np.unique(homes):
        near = everyone[is_near[cell]]
        yield everyone[homes == cell], near if len(near) >= count else everyone
