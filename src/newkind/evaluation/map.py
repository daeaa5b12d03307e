"""Lay groups of vectors out on a plane, with like beside like. Places run from 0 to 1."""

from collections.abc import Sequence

import numpy as np

from newkind.arrays import Floats, unit

NUDGES = 40


def layout(groups: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
    """Each group's place, and its points'. Only centres go through t-SNE, which keeps it quick."""
    reach = 0.33 / (len(groups) + 4) ** 0.5
    places = _apart(_places(unit(np.stack([group.mean(axis=0) for group in groups]))), reach)
    pairs = zip(groups, places, strict=True)
    return [(place, place + reach * _flattened(group)) for group, place in pairs]


def _places(centres: Floats) -> Floats:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    places = _flattened(centres)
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


def _flattened(vectors: Floats) -> Floats:
    """The first two principal components, at a usual distance of about a half from the centre."""
    left, values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    flat = np.zeros((len(vectors), 2), np.float32)
    flat[:, : len(values)] = (left * (values > 1e-4))[:, :2] * np.sqrt(len(vectors)) * 0.4
    return flat
