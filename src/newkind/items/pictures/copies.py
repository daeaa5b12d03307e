"""Write a picture again, to keep it or to show it."""

import io

from PIL import Image

SMALL_FILE = 1 << 16  # bytes
KEPT_SIDE = 256  # enough for an encoder, should the model be rebuilt
THUMBNAIL_SIDE = 160


def reduced(image: Image.Image, side: int) -> bytes:
    """A JPEG whose shorter side is at most `side`, with none of the original's metadata."""
    scale = min(side / min(image.size), 8 * side / max(image.size), 1)
    width, height = (max(1, round(length * scale)) for length in image.size)
    small = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)
    small.info = {}
    small.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def lossless(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG", compress_level=1, icc_profile=None)
    return file.getvalue()
