"""Lay the classes and the pool out on a plane, with like beside like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

import numpy as np

from newkind.arrays import Floats, unit
from newkind.items.checking import Label
from newkind.loop.core import Core
from newkind.store import examples, pool, proposals
from newkind.store.columns import unpack

MOST_POINTS = 6000
MOST_POINTS_AN_ISLAND = 40
MOST_STRAYS = 800
LONGEST_CAPTION = 140
NUDGES = 40

Kind = Literal["class", "proposal", "unknown"]
Point = tuple[float, float, str, int]
Shown = tuple[str, int]
"""An item's caption and number."""


@dataclass(frozen=True)
class Island:
    """A class, a proposal, or like unknowns that are in no proposal. Places run from 0 to 1."""

    kind: Kind
    name: Label | None
    proposal: int | None
    size: int
    x: float
    y: float
    points: list[Point]
    """A sample of its items: x, y, the start of the text or the picture's name, and its number."""


@dataclass(frozen=True)
class _Group:
    kind: Kind
    name: Label | None
    proposal: int | None
    size: int
    vectors: Floats
    items: Sequence[Shown]


def draw(core: Core) -> list[Island]:
    """Only the groups' centres go through t-SNE, so the cost does not grow with the pool."""
    with core.database.read() as db:
        groups = [*_classes(core, db), *_proposals(db)]
        strays = _strays(db)
    groups += _gather(*strays)
    if not groups:
        return []
    reach = 0.33 / (len(groups) + 4) ** 0.5
    centres = unit(np.stack([group.vectors.mean(axis=0) for group in groups]))
    places = _apart(_places(centres), reach)
    shown = max(MOST_POINTS // len(groups), 3)
    islands = []
    for group, place in zip(groups, places, strict=True):
        spots = (place + reach * _spread(group.vectors)[:shown]).astype(float).round(4).tolist()
        points = [
            (x, y, text[:LONGEST_CAPTION], number)
            for (x, y), (text, number) in zip(spots, group.items, strict=False)
        ]
        x, y = place.astype(float).round(4).tolist()
        islands.append(Island(group.kind, group.name, group.proposal, group.size, x, y, points))
    return islands


def _classes(core: Core, db: Connection) -> Iterator[_Group]:
    if labels := core.snapshot(db).classes:
        training, captions = core.training(db), examples.captions(db)
        for column, label in enumerate(labels):
            rows = np.flatnonzero(training.class_indices == column)
            if len(some := rows[:MOST_POINTS_AN_ISLAND]):  # with keep_examples=False, there is none
                shown = [(captions[number], number) for number in training.numbers[some].tolist()]
                yield _Group("class", label, None, len(rows), training.items[some].vectors, shown)


def _proposals(db: Connection) -> Iterator[_Group]:
    for one in proposals.select(db, members=MOST_POINTS_AN_ISLAND):
        vectors, shown = _pooled(db, [member.number for member in one.members])
        if shown:
            yield _Group("proposal", one.name, one.id, one.size, vectors, shown)


def _strays(db: Connection) -> tuple[Floats, list[Shown]]:
    """The latest unknowns that are in no proposal."""
    older = max(pool.count(db, unknown=True) - MOST_STRAYS, 0)
    latest = pool.select(db, unknown=True, limit=None, offset=older)
    return _pooled(db, [one.number for one in latest if one.proposal is None])


def _pooled(db: Connection, numbers: Sequence[int]) -> tuple[Floats, list[Shown]]:
    entries = pool.entries(db, numbers)
    vectors = unpack([entry.vector for entry in entries.values()])
    return vectors, [(entry.item, number) for number, entry in entries.items()]


def _gather(vectors: Floats, shown: list[Shown]) -> Iterator[_Group]:
    from scipy.cluster.hierarchy import fcluster, ward

    count = len(shown) // 12
    parts = fcluster(ward(vectors), count, "maxclust") if count > 1 else np.zeros(len(shown))
    for part in np.unique(parts):
        rows = np.flatnonzero(parts == part)
        yield _Group("unknown", None, None, len(rows), vectors[rows], [shown[n] for n in rows])


def _places(centres: Floats) -> Floats:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    places = _spread(centres)
    if len(centres) > 4 and places.any(axis=0).all():
        perplexity = min(len(centres) / 4, 15)
        tsne = TSNE(perplexity=perplexity, init=places * 1e-4, max_iter=400, random_state=0)
        with threadpool_limits(1, "openmp"):  # on busy cores, its threads mostly await each other
            places = tsne.fit_transform(centres)
    return places


def _apart(places: Floats, reach: float) -> Floats:
    """Fill the plane, and nudge neighbours apart until they hardly overlap."""
    from scipy.spatial import KDTree

    gap, margin = 1.9 * reach, 0.05 + reach
    for _ in range(NUDGES):
        places = _filling(places, margin)
        first, second = KDTree(places).query_pairs(gap, output_type="ndarray").T
        between = places[first] - places[second]
        push = (unit(between) * gap - between) / 4
        np.add.at(places, first, push)
        np.add.at(places, second, -push)
    return _filling(places, margin)


def _filling(places: Floats, margin: float) -> Floats:
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    extent = np.maximum(np.ptp(places, axis=0), 1e-6)
    filled: Floats = 0.5 + (1 - 2 * margin) * (places - middle) / extent
    return filled


def _spread(vectors: Floats) -> Floats:
    """The first two principal components, at a usual distance of about a half from the centre."""
    left, values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    flat = np.zeros((len(vectors), 2), np.float32)
    flat[:, : len(values)] = (left * (values > 1e-4))[:, :2] * np.sqrt(len(vectors)) * 0.4
    return flat
