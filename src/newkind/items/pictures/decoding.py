"""Read a picture as a viewer shows it."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from newkind.errors import ForPython, InputError

Source = Path | bytes | Image.Image

MOST_PIXELS = 80_000_000
LARGEST_FILE = 1 << 28  # bytes
# Pillow reads many more, some by running other programs, which an upload must never reach.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF")

_KINDS = "JPEG, PNG, GIF, BMP, WebP, TIFF or AVIF"


def check(source: Source) -> None:
    """Refuse what is no picture or too large, before any pixel of a file is decoded."""
    if isinstance(source, Image.Image):
        _check_size(*source.size)
        with _explained():
            source.load()  # now, since threads cannot share the loading
        return
    if isinstance(source, Path) and source.exists() and not source.is_file():
        raise InputError("it is not a file", ForPython("; for a folder, use newkind.read"))
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    if size > LARGEST_FILE:
        raise InputError(f"its {size:,} bytes are more than the limit of {LARGEST_FILE:,}")
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
        opened(stream)


def decoded(source: Source, side: int | None) -> Image.Image:
    """A large JPEG is decoded at a fraction of its size, down to `side`."""
    if isinstance(source, Image.Image):
        seen = _as_seen(source)
        return seen.copy() if seen is source else seen  # an encoder may change it
    image = opened(source.read_bytes() if isinstance(source, Path) else source)
    if side:
        with _explained():
            image.draft(None, (side, side))
    return _as_seen(image)


def opened(file: bytes | IO[bytes]) -> Image.Image:
    """The file with only its header read."""
    stream = io.BytesIO(file) if isinstance(file, bytes) else file
    with _explained():
        try:
            image = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            stream.seek(4)
            if stream.read(8) in (b"ftypheic", b"ftypheix", b"ftypmif1"):
                raise InputError(f"it is HEIC; convert it to {_KINDS}") from None
            raise InputError(f"it is not a {_KINDS} file") from None
    _check_size(*image.size)
    return image


def from_array(pixels: NDArray[Any]) -> Image.Image:
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            "a picture's array is uint8, with the shape (height, width) or (height, width, 1, 3 "
            f"or 4), not {pixels.dtype} with {pixels.shape}"
        )
    _check_size(pixels.shape[1], pixels.shape[0])
    return Image.fromarray(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels)


def _check_size(width: int, height: int) -> None:
    if not width or not height:
        raise InputError("it has no pixels")
    if width * height > MOST_PIXELS:
        raise InputError(
            f"its {width:,} x {height:,} pixels are more than the limit of {MOST_PIXELS:,}"
        )


def _as_seen(image: Image.Image) -> Image.Image:
    """Upright, in 8-bit sRGB, on white where it is transparent. Of an animation, one frame."""
    with _explained():
        image.load()
        with suppress(ValueError, TypeError, SyntaxError):  # a viewer ignores broken EXIF too
            if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # or it is only copied
                image = ImageOps.exif_transpose(image)
        profile = image.info.get("icc_profile")
        if image.mode.startswith(("I", "F")):
            image = _in_eight_bits(image)
        elif image.has_transparency_data:
            image = _on_white(image)
        if image.mode != "CMYK":
            image = _in_mode(image, "RGB")
        convert = _to_srgb(profile, image.mode) if profile else None
        return convert(image) if convert else _in_mode(image, "RGB")


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip all but the darkest 256 levels to white."""
    levels = np.nan_to_num(np.asarray(image, np.float32))
    # Only 16-bit modes state their range. The others get the narrowest usual one that fits.
    ranges = {"F": (1, 255, 65535), "I": (255, 65535)}.get(image.mode, (65535,))
    peak = float(levels.max())
    white = next((top for top in ranges if peak <= top), peak)
    return Image.fromarray(np.rint(levels.clip(0) * (255 / white)).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    image = _in_mode(image, "RGBA")
    white = Image.new("RGB", image.size, "white")
    white.paste(image, mask=image)
    return white


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Pillow would copy an image that is in the mode already."""
    return image if image.mode == mode else image.convert(mode)


@lru_cache(maxsize=8)  # a camera gives all its photos one profile, which is slow to prepare
def _to_srgb(profile: bytes, mode: str) -> Callable[[Image.Image], Image.Image] | None:
    from PIL import ImageCms

    with suppress(ImageCms.PyCMSError, OSError):  # a profile that is broken, or for another mode
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in (source.profile.profile_description or ""):
            return ImageCms.buildTransform(
                source, ImageCms.createProfile("sRGB"), mode, "RGB"
            ).apply
    return None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"its pixels are more than the limit of {MOST_PIXELS:,}") from None
    except Exception as error:  # Pillow's decoders raise a dozen kinds on a damaged file
        raise InputError(f"it is damaged ({error})") from error
