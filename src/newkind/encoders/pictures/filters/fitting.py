"""Learn the filters from pictures, without their labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newkind.arrays import Floats, Key, unit
from newkind.encoders.pictures.filters.network import (
    FIRST,
    FIRST_GRID,
    MIRROR_CHANNELS,
    PASSED_ON,
    SECOND,
    Bank,
    Layer,
    Network,
    Plan,
    Projection,
)
from newkind.encoders.sessions import on_all_cores, session

Pixels = NDArray[np.uint8]

SAMPLE = 40_000  # patches
SMALLEST_CLUSTER = 10  # so that no filter is a piece of one picture
ROUNDS = 6
PART_WEIGHTS = (1.0, 0.3, 1.0, 0.3)  # in the order of `Network.parts`
OFFSET = 1.5


@dataclass(frozen=True)
class Filters:
    first: Annotated[Layer, Key("first")]
    second: Annotated[Layer, Key("second")]
    gains: Annotated[Floats, Key("gains")]
    centre: Annotated[Floats, Key("centre")]

    def graph(self) -> bytes:
        network = Network()
        joined = network.op("Concat", *network.parts(self.first, self.second), axis=1)
        return network.finish(network.op("Sub", network.op("Mul", joined, self.gains), self.centre))


def fit(pictures: Pixels) -> Filters:
    """`pictures` is (pictures, SIDE, SIDE, 3)."""
    first = _layer(pictures, FIRST, Network.views)
    second = _layer(
        pictures, SECOND, lambda net: net.leading(net.layer(net.views(), FIRST, first), PASSED_ON)
    )
    rows = _rows(pictures, lambda net: net.op("Concat", *net.parts(first, second), axis=1))
    widths = [
        grid**2 * min(layer.reduction.axes.shape[1], most)
        for grid, layer in ((FIRST_GRID, first), (SECOND.grid, second))
        for most in (rows.shape[1], MIRROR_CHANNELS)
    ]
    spreads = np.sqrt(np.add.reduceat(rows.var(axis=0), np.cumsum([0, *widths[:-1]])))
    # Mirror parts are scaled by their layer's shared part, since they may have no spread at all.
    scales = np.array(PART_WEIGHTS) / np.maximum(np.repeat(spreads[::2], 2), 1e-3)
    gains = np.repeat(scales, widths).astype(np.float32)
    # Centred in full, the first pictures would have nothing in common, even if all of one class.
    offset = np.float32(OFFSET / len(gains) ** 0.5)
    return Filters(first, second, gains, rows.mean(axis=0) * gains - offset)


def _layer(pictures: Pixels, plan: Plan, source: Callable[[Network], str]) -> Layer:
    patches = _rows(pictures, lambda net: net.patches(source(net), plan))
    whitening = _principal(patches, plan.whitened, plan.whiteness, plan.damping)
    white = (patches - whitening.mean) @ whitening.axes
    contrasts = np.linalg.norm(white, axis=1, keepdims=True)
    softness = max(0.6 * float(contrasts.mean()), 1e-3)
    level = white / (contrasts + np.float32(softness))
    filters = _cluster_means(level, plan.filters)
    bank = Bank(whitening, softness, filters, plan.cutoff * float((level[:4096] @ filters).std()))
    matches = _rows(pictures, lambda net: net.matches(source(net), plan, bank))
    return Layer(bank, _principal(matches, plan.channels, whiteness=0.25, damping=0.1))


def _rows(pictures: Pixels, build: Callable[[Network], str]) -> Floats:
    """A sample of the rows that this part of the network gives, as many from each picture."""
    network = Network()
    running = session(network.finish(build(network)))

    def sample(number: int) -> Floats:
        [output] = running.run(None, {"pixels": pictures[number : number + 1]})
        rows: Floats = output.reshape(-1, output.shape[-1])
        return rows[np.random.default_rng(number).permutation(len(rows))[: SAMPLE // len(pictures)]]

    return np.concatenate(on_all_cores(sample, range(len(pictures))))


def _principal(rows: Floats, count: int, whiteness: float, damping: float) -> Projection:
    """The leading axes. Those with less than `damping` of the mean variance are not raised."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(rows))
    floor = damping * variances.mean() + 1e-8
    scaled = axes / (variances.clip(0) + floor) ** whiteness
    return Projection(mean, scaled[:, ::-1][:, :count].astype(np.float32))


def _cluster_means(patches: Floats, most: int) -> Floats:
    """Spherical k-means in which a patch and its negative are the same. (values, clusters)."""
    rows = np.arange(len(patches))
    count = min(most, len(patches) // (3 * SMALLEST_CLUSTER))
    means = unit(patches[np.random.default_rng(0).choice(rows, count, replace=False)])
    for _ in range(ROUNDS):
        matches = patches @ means.T
        nearest = np.abs(matches).argmax(axis=1)
        signs = csr_array((np.sign(matches[rows, nearest]), (nearest, rows)))
        means = unit((signs @ patches)[np.bincount(nearest) >= SMALLEST_CLUSTER])
    return np.ascontiguousarray(means.T)
