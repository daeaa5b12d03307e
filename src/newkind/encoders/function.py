"""A user's own function as the encoder."""

import base64
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newkind.arrays import Floats, blocks, unit
from newkind.encoders.base import Encoder, Identity
from newkind.encoders.sessions import on_all_cores
from newkind.errors import EncoderError
from newkind.items import Item
from newkind.items.pictures import Picture

Function = Callable[[list[Any]], ArrayLike]
"""It gets texts, or PIL images in RGB."""

NAME = "function"
PROBE = "A short sentence, by whose vector an encoder is known again."
PICTURES_A_CALL = 32


class FunctionEncoder(Encoder):
    """A function cannot be stored, so its vector for a fixed item is its fingerprint."""

    def __init__(self, function: Function) -> None:
        self._function = function

    @cached_property
    def identity(self) -> Identity:
        try:
            probe = self.encode([PROBE])
        except Exception as refusal:  # noqa: BLE001 (a function for pictures may raise anything)
            try:
                probe = self.encode([Picture.of(_probe_picture())])
            except Exception:  # noqa: BLE001
                raise refusal from None
        return Identity(NAME, base64.b64encode(probe.astype("<f4").tobytes()).decode(), kind=None)

    def matches(self, stored: Identity) -> bool:
        if stored.name != NAME:
            return False
        mine, theirs = (
            np.frombuffer(base64.b64decode(identity.fingerprint), "<f4")
            for identity in (self.identity, stored)
        )
        # Not equality: the last digits differ between machines, and between calls to a service.
        return mine.shape == theirs.shape and bool(np.linalg.norm(mine - theirs) < 0.03)

    def encode(self, items: Sequence[Item]) -> Floats:
        if not (pictures := [item for item in items if isinstance(item, Picture)]):
            return self._call(list(items))
        batches = (pictures[block] for block in blocks(len(pictures), PICTURES_A_CALL))
        return np.concatenate([self._call(on_all_cores(Picture.image, some)) for some in batches])

    def _call(self, items: list[Any]) -> Floats:
        vectors = np.asarray(self._function(items), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(items):
            raise EncoderError(
                f"the encoder gave shape {vectors.shape} for {len(items)} items; "
                "it must give one vector for each"
            )
        if not np.isfinite(vectors).all():
            raise EncoderError("the encoder gave a vector with NaN or infinity in it")
        return unit(vectors)


def _probe_picture() -> NDArray[np.uint8]:
    rows, columns = np.mgrid[:256, :256]
    return np.dstack([rows, columns, rows ^ columns]).astype(np.uint8)
