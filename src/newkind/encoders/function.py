"""A user's own function as the encoder."""

import base64
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from newkind.arrays import Floats, unit
from newkind.encoders.base import Encoder, Identity
from newkind.errors import EncoderError

Function = Callable[[list[str]], ArrayLike]

NAME = "function"
PROBE = "A short sentence, by whose vector an encoder is known again."


class FunctionEncoder(Encoder):
    """A function cannot be stored, so its vector for a fixed text is its fingerprint."""

    def __init__(self, function: Function) -> None:
        self._function = function

    @cached_property
    def identity(self) -> Identity:
        probe = self.encode([PROBE]).astype("<f4")
        return Identity(NAME, base64.b64encode(probe.tobytes()).decode())

    def matches(self, stored: Identity) -> bool:
        if stored.name != NAME:
            return False
        mine, theirs = (
            np.frombuffer(base64.b64decode(identity.fingerprint), "<f4")
            for identity in (self.identity, stored)
        )
        # Not equality: the last digits differ between machines, and between calls to a service.
        return mine.shape == theirs.shape and bool(np.linalg.norm(mine - theirs) < 0.03)

    def encode(self, items: Sequence[str]) -> Floats:
        vectors = np.asarray(self._function(list(items)), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(items):
            raise EncoderError(
                f"the encoder gave shape {vectors.shape} for {len(items)} items; "
                "it must give one vector for each"
            )
        if not np.isfinite(vectors).all():
            raise EncoderError("the encoder gave a vector with NaN or infinity in it")
        return unit(vectors)
