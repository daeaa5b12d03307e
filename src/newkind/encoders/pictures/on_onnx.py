"""Encode pictures with a graph that takes one square of pixels and gives one vector."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from newkind import progress
from newkind.arrays import Floats, blocks, unit
from newkind.encoders.base import Encoder, Identity
from newkind.encoders.sessions import on_all_cores, session
from newkind.items.pictures import Picture

PICTURES_A_STEP = 128


class PictureEncoder(Encoder):
    def __init__(self, identity: Identity, graph: Path | bytes) -> None:
        self._identity = identity
        self._session = session(graph)
        self._side = self._session.get_inputs()[0].shape[1]

    @property
    def identity(self) -> Identity:
        return self._identity

    def encode(self, items: Sequence[Picture]) -> Floats:
        return in_steps(items, lambda some: np.concatenate(on_all_cores(self._vector, some)))

    def _vector(self, picture: Picture) -> Floats:
        # Both steps let go of the GIL, so one thread decodes while another encodes.
        vector: Floats = self._session.run(None, {"pixels": square(picture, self._side)})[0]
        return vector


def in_steps(pictures: Sequence[Picture], encode: Callable[[Sequence[Picture]], Floats]) -> Floats:
    """Unit vectors, with only a few pictures decoded at a time."""
    vectors = []
    with progress.task("Encoding", len(pictures)) as advance:
        for block in blocks(len(pictures), PICTURES_A_STEP):
            vectors.append(unit(encode(pictures[block])))
            advance(len(vectors[-1]))
    return np.concatenate(vectors)


def square(picture: Picture, side: int) -> NDArray[np.uint8]:
    """The largest square at the picture's centre, as (1, side, side, 3)."""
    image = ImageOps.fit(picture.image(side), (side, side), Image.Resampling.BICUBIC)
    return np.asarray(image)[None]
