"""A picture encoder that only shrinks: its vectors hold the pixels, for networks that read them."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from newkind import progress
from newkind.arrays import Floats, blocks
from newkind.encoders.base import Encoder, Identity
from newkind.encoders.pictures.on_onnx import PICTURES_A_STEP, square
from newkind.encoders.sessions import on_all_cores
from newkind.errors import EncoderError
from newkind.items.pictures import Picture

PIXELS = "pixels"
SHAPES = {"grey": (28, 28, 1), "colour": (32, 32, 3)}
"""By fingerprint."""

Pixels = NDArray[np.uint8]

_MID_GREY = np.float32(127.5)


class PixelEncoder(Encoder):
    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint

    @property
    def identity(self) -> Identity:
        return Identity(PIXELS, self._fingerprint, kind="picture")

    def fitted_to(self, items: Sequence[Picture]) -> Encoder:
        if self._fingerprint:
            return self
        return PixelEncoder("grey" if all(map(_is_grey, items)) else "colour")

    def encode(self, items: Sequence[Picture]) -> Floats:
        if self._fingerprint not in SHAPES:
            raise EncoderError("the first pictures have not yet chosen between grey and colour")
        pixels = np.empty((len(items), *SHAPES[self._fingerprint]), np.uint8)
        with progress.task("Encoding", len(items)) as advance:
            for block in blocks(len(items), PICTURES_A_STEP):
                pixels[block] = on_all_cores(self._pixels, items[block])
                advance(block.stop - block.start)
        return to_vectors(pixels)

    def _pixels(self, picture: Picture) -> Pixels:
        side, _, channels = SHAPES[self._fingerprint]
        colours: Pixels = square(picture, side)[0]
        if channels == 3:
            return colours
        return np.asarray(Image.fromarray(colours).convert("L"))[..., None]


def restore(stored: Identity) -> Encoder:
    return PixelEncoder(stored.fingerprint)


def to_vectors(pixels: Pixels) -> Floats:
    """(pictures, side, side, channels) to unit vectors.

    All pictures are scaled alike, and one more dimension takes up the slack to length one.
    Scaling each to that length instead would lose its contrast.
    """
    count = prod(pixels.shape[1:])
    levels = pixels.reshape(len(pixels), count) / _MID_GREY - 1
    slack = np.sqrt(np.sum(1 - np.square(levels), axis=1, keepdims=True))
    return np.asarray(np.hstack([levels, slack]) / count**0.5, np.float32)


def to_pixels(vectors: Floats, shape: Sequence[int]) -> Pixels:
    """The inverse of `to_vectors`. It is exact even for vectors kept in half precision."""
    levels = vectors[:, :-1] * np.float32(prod(shape) ** 0.5)
    pixels: Pixels = np.rint((levels + 1) * _MID_GREY).astype(np.uint8)
    return pixels.reshape(len(vectors), *shape)


def _is_grey(picture: Picture) -> bool:
    colours = square(picture, SHAPES["grey"][0])
    return bool((colours == colours[..., :1]).all())
