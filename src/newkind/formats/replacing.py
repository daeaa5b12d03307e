"""Write a file all or nothing."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import BinaryIO

from newkind.errors import InputError

DRAFT_PREFIX = ".newkind-"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """An empty file, which can also be read, and which takes the place of `path` on success.

    It has no name until it is complete, so a process that is killed leaves nothing of it.
    """
    with writing_to(path):
        is_stream = path.exists() and not (path.is_file() or path.is_dir())  # such as /dev/stdout
        real = path.resolve()
        with TemporaryFile(dir=None if is_stream else real.parent) as content:
            yield content
            content.seek(0)
            with path.open("wb") if is_stream else _draft(real) as file:
                shutil.copyfileobj(content, file)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Inside this, a failure of the disk becomes an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(path, f": cannot be written: {error.strerror}.") from error


@contextmanager
def _draft(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(DRAFT_PREFIX + token_hex(8))
    try:
        with draft.open("xb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
