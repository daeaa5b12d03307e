"""One picture, in whichever form the caller gave it."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from newkind.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Form = Literal["path", "file", "bytes", "image", "array"]


class PictureFile(bytes):
    """A picture's bytes with their file's name, as in an upload or a row of Parquet."""

    name: str

    def __new__(cls, content: bytes, name: str = "") -> Self:
        file = super().__new__(cls, content)
        file.name = name
        return file


@dataclass(frozen=True, eq=False)
class Picture:
    source: "Path | bytes | Image"
    form: Form
    name: str = ""
    """Its path or file name, if it has one."""
    place: int = 1
    """Among the items of its call, to name it by otherwise."""

    @classmethod
    def of(cls, given: Any, place: int = 1) -> "Picture":
        """Refuses all that can be told without decoding a file."""
        from newkind.items.pictures import decoding

        if isinstance(given, Picture):
            return given
        if isinstance(given, Path):
            picture = cls(given, "path", _printable(str(given)), place)
        elif isinstance(given, PictureFile):
            picture = cls(given, "file", _printable(given.name), place)
        elif isinstance(given, bytes | bytearray):
            picture = cls(bytes(given), "bytes", "", place)
        elif isinstance(given, np.ndarray):
            picture = cls(decoding.from_array(given), "array", "", place)
        else:
            picture = cls(given, "image", _printable(getattr(given, "filename", "")), place)
        with picture._named():
            decoding.check(picture.source)
        return picture

    def image(self, side: int | None = None) -> "Image":
        """As a viewer shows it, in RGB. With `side`, it may come shrunk, but not below that."""
        from newkind.items.pictures import decoding

        with self._named():
            return decoding.decoded(self.source, side)

    @cached_property
    def digest(self) -> int:
        """Equal for equal files, and for equal pixels in memory."""
        if isinstance(self.source, Path | bytes):
            content = self._read(self.source)
        else:
            image = self.image()
            content = f"{image.size}".encode() + image.tobytes()
        return int.from_bytes(hashlib.sha256(content).digest()[:8], signed=True)

    def kept(self) -> bytes:
        """The file for a model to keep. What has a home elsewhere is kept small."""
        from newkind.items.pictures import copies

        if not isinstance(self.source, Path | bytes):
            exact = self.form == "array" or (self.source.mode == "L" and not self.source.info)
            return copies.lossless(self.source if exact else self.image())
        file = self._read(self.source)
        if self.form == "bytes" or len(file) <= copies.SMALL_FILE:
            return file
        return copies.reduced(self.image(copies.KEPT_SIDE), copies.KEPT_SIDE)

    def _read(self, file: Path | bytes) -> bytes:
        with self._named():
            return file.read_bytes() if isinstance(file, Path) else bytes(file)

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            cause = error.message if isinstance(error, InputError) else error.strerror or str(error)
            name = Path(self.name) if self.form == "path" else self.name or f"number {self.place}"
            raise InputError("cannot read the picture ", name, ": ", cause) from error


def is_picture(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 1
    pillow = sys.modules.get("PIL.Image")  # without it, there can be no PIL image
    return isinstance(value, Path | bytes | bytearray | Picture) or (
        pillow is not None and isinstance(value, pillow.Image)
    )


def given_back(name: str, form: Form, file: bytes) -> Any:
    """A kept picture, in the form in which it was given."""
    if form == "path":
        return Path(name)
    if form in ("file", "bytes"):
        return PictureFile(file, name) if form == "file" else file
    from newkind.items.pictures import decoding

    image = decoding.opened(file)
    return np.array(image) if form == "array" else image


def _printable(name: object) -> str:
    """File names need not be valid Unicode, but SQLite's and JSON's strings must."""
    return str(name or "").encode(errors="backslashreplace").decode()
