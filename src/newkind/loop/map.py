"""Choose what the map shows: the classes, the proposals and the latest other unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from newkind.arrays import Floats
from newkind.evaluation.map import layout
from newkind.loop.state import State
from newkind.results import Island
from newkind.store import Transaction, classes, examples, pool, proposals
from newkind.store.entries import unpack

MOST_POINTS = 6000
MOST_POINTS_AN_ISLAND = 40
MOST_LOOSE = 800  # unknowns that are in no proposal
LOOSE_AN_ISLAND = 12
LONGEST_CAPTION = 140

Shown = list[tuple[str, int]]
"""Items' captions and numbers."""
Unplaced = tuple[Island, Floats, Shown]


def draw(state: State) -> list[Island]:
    with state.store.read() as tx:
        groups = [*_classes(state, tx), *_proposals(tx)]
        older = max(pool.count(tx, unknown=True) - MOST_LOOSE, 0)
        latest = pool.select(tx, pool.Filter(unknown=True), offset=older)
        loose = _pooled(tx, [one.number for one in latest if one.proposal is None])
    if not (groups := [*groups, *_grouped(*loose)]):
        return []
    most, islands = max(MOST_POINTS // len(groups), 3), []
    places = layout([vectors for _, vectors, _ in groups])
    for (island, _, shown), (place, spots) in zip(groups, places, strict=True):
        pairs = zip(spots[:most].astype(float).round(4).tolist(), shown, strict=False)
        points = [(x, y, text[:LONGEST_CAPTION], number) for (x, y), (text, number) in pairs]
        x, y = place.astype(float).round(4).tolist()
        islands.append(replace(island, x=x, y=y, points=points))
    return islands


def _classes(state: State, tx: Transaction) -> Iterator[Unplaced]:
    training, captions = state.training_set(tx), examples.captions(tx)
    for index, label in enumerate(classes.labels(tx).values()):
        rows = np.flatnonzero(training.class_indices == index)
        if len(some := rows[:MOST_POINTS_AN_ISLAND]):  # with keep_examples=False, there is none
            shown = [(captions[number], number) for number in training.numbers[some].tolist()]
            island = Island("class", label, None, len(rows), 0, 0, [])
            yield island, training.items[some].vectors, shown


def _proposals(tx: Transaction) -> Iterator[Unplaced]:
    for one in proposals.select(tx, members=MOST_POINTS_AN_ISLAND):
        vectors, shown = _pooled(tx, [member.number for member in one.members])
        if shown:
            yield Island("proposal", one.name, one.id, one.size, 0, 0, []), vectors, shown


def _pooled(tx: Transaction, numbers: Sequence[int]) -> tuple[Floats, Shown]:
    entries = pool.entries(tx, numbers)
    vectors = unpack([entry.vector for entry in entries.values()])
    return vectors, [(entry.item, number) for number, entry in entries.items()]


def _grouped(vectors: Floats, shown: Shown) -> Iterator[Unplaced]:
    from scipy.cluster.hierarchy import fcluster, ward

    count = len(shown) // LOOSE_AN_ISLAND
    parts = fcluster(ward(vectors), count, "maxclust") if count > 1 else np.zeros(len(shown))
    for part in np.unique(parts):
        rows = np.flatnonzero(parts == part)
        island = Island("unknown", None, None, len(rows), 0, 0, [])
        yield island, vectors[rows], [shown[row] for row in rows]
