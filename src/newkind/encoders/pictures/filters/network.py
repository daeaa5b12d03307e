"""Two layers of filters, as an ONNX graph. Maps are (views, rows, columns, channels).

A layer whitens each patch, levels its contrast, matches it with every filter in either sign,
and pools the matches. The picture and its mirror image both go through. What the two share fills
most of the vector, which teaches a linear classifier as much as mirrored examples would; a
little of how they differ tells "b" from "d".
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from onnx import TensorProto, helper

from newkind.arrays import Floats, Ints, Key
from newkind.encoders.graph import Graph

SIDE = 32


@dataclass(frozen=True)
class Plan:
    side: int
    """Of the maps that come in."""
    patch: int
    grid: int
    """The side of the maps that go out."""
    filters: int
    whitened: int
    """Dimensions kept of a patch."""
    whiteness: float
    """0.5 gives every dimension the same variance."""
    damping: float
    cutoff: float
    """Matches weaker than this many standard deviations count for nothing."""
    channels: int


FIRST = Plan(
    SIDE, 5, 12, filters=256, whitened=64, whiteness=0.5, damping=0.01, cutoff=0.5, channels=128
)
SECOND = Plan(
    12, 2, 3, filters=768, whitened=192, whiteness=0.3, damping=0.1, cutoff=1.5, channels=416
)
PASSED_ON = 80  # of the first layer's channels go to the second
FIRST_GRID = 4  # the first layer's side in the vector
MIRROR_CHANNELS = 24


@dataclass(frozen=True)
class Projection:
    mean: Annotated[Floats, Key("mean")]
    axes: Annotated[Floats, Key("axes")]
    """(inputs, outputs)."""


@dataclass(frozen=True)
class Bank:
    whitening: Annotated[Projection, Key("whitening")]
    softness: Annotated[float, Key("softness")]
    """Patches with less contrast than this are not raised to full contrast."""
    filters: Annotated[Floats, Key("filters")]
    """(whitened, filters). Each is the mean of a cluster of patches."""
    cutoff: Annotated[float, Key("cutoff")]


@dataclass(frozen=True)
class Layer:
    bank: Annotated[Bank, Key("bank")]
    reduction: Annotated[Projection, Key("reduction")]


class Network(Graph):
    def views(self) -> str:
        pixels = self.op("Div", self.op("Cast", "pixels", to=TensorProto.FLOAT), np.float32(255))
        mirrored = self.op("Gather", pixels, np.arange(SIDE)[::-1], axis=2)
        return self.op("Concat", pixels, mirrored, axis=0)

    def patches(self, maps: str, plan: Plan) -> str:
        """(views, places, patch's values)."""
        cells = self.op("Reshape", maps, np.array([2, plan.side**2, -1]))
        patches = self.op("Gather", cells, _patch_cells(plan), axis=1)
        return self.op("Reshape", patches, np.array([0, 0, -1]))

    def matches(self, maps: str, plan: Plan, bank: Bank) -> str:
        white = self.project(self.patches(maps, plan), bank.whitening)
        squares = self.op("MatMul", self.op("Mul", white, white), np.ones_like(bank.filters[:, :1]))
        contrast = self.op("Add", self.op("Sqrt", squares), np.float32(bank.softness))
        level = self.op("Div", white, contrast)
        strengths = self.op("Abs", self.op("MatMul", level, bank.filters))
        strengths = self.op("Clip", strengths, cutoff := np.float32(bank.cutoff))
        side = plan.side - plan.patch + 1
        excess = self.op("Sub", self.pool(strengths, side, plan.grid), cutoff - np.float32(1e-4))
        # Strengths have no sign, and the pooled patches themselves put it back.
        parts = self.op("Sqrt", excess), self.pool(level, side, plan.grid)
        return self.op("Concat", *parts, axis=-1)

    def layer(self, maps: str, plan: Plan, layer: Layer) -> str:
        return self.project(self.matches(maps, plan, layer.bank), layer.reduction)

    def parts(self, first: Layer, second: Layer) -> list[str]:
        """The vector's parts: for each layer, what the views share and how they differ."""
        low = self.layer(self.views(), FIRST, first)
        high = self.layer(self.leading(low, PASSED_ON), SECOND, second)
        parts = []
        for maps in (self.pool(low, FIRST.grid, FIRST_GRID), high):
            plain, mirrored = (self.op("Gather", maps, np.array([view])) for view in (0, 1))
            difference = self.leading(self.op("Sub", plain, mirrored), MIRROR_CHANNELS)
            parts += [self.op("Add", plain, mirrored), difference]
        return [self.op("Flatten", part) for part in parts]

    def project(self, rows: str, projection: Projection) -> str:
        shift = projection.mean @ projection.axes
        return self.op("Sub", self.op("MatMul", rows, projection.axes), shift)

    def leading(self, maps: str, channels: int) -> str:
        return self.op("Slice", maps, np.array([0]), np.array([channels]), np.array([-1]))

    def pool(self, maps: str, side: int, grid: int) -> str:
        """Gaussian means around grid x grid places: down the rows, then along them."""
        centres = (np.arange(grid)[:, None] + 0.5) * side / grid - 0.5
        shares = np.exp(-0.5 * ((np.arange(side) - centres) / (0.47 * side / grid)) ** 2)
        shares = np.where(shares > 1e-3, shares, 0)  # tiny floats are slow to multiply
        shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
        rows = self.op("MatMul", shares, self.op("Reshape", maps, np.array([2, side, -1])))
        return self.op("MatMul", shares, self.op("Reshape", rows, np.array([2, grid, side, -1])))

    def finish(self, result: str) -> bytes:
        source = helper.make_tensor_value_info("pixels", TensorProto.UINT8, [1, SIDE, SIDE, 3])
        return self.serialise(source, result)


def _patch_cells(plan: Plan) -> Ints:
    """(places, patch²): the cells that each patch covers."""
    cells = np.arange(plan.side**2).reshape(plan.side, plan.side)
    windows = np.lib.stride_tricks.sliding_window_view(cells, (plan.patch, plan.patch))
    return windows.reshape(-1, plan.patch**2)
