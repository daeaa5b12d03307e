"""A ZIP archive of pictures, laid out like a folder. Nothing is unpacked onto the disk."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from newkind.formats import folder, pictures
from newkind.formats.rows import Row, Rows
from newkind.formats.source import Source


def read(source: Source) -> Rows:
    with _explained(source):
        archive = zipfile.ZipFile(source.file)
    members = {
        path: member
        for member in archive.infolist()
        if not member.is_dir()
        and all(map(folder.is_content, (path := PurePosixPath(_name(member))).parts))
    }
    paths = sorted(path for path in members if path.suffix.lower() in pictures.SUFFIXES)
    if not paths:
        raise source.error("has no pictures. Unpack it, and pass the file that you mean.")
    folder.skip(source, sorted(members.keys() - paths), folder.NO_PICTURES)
    size = sum(members[path].file_size for path in paths)
    if size > source.most_unpacked:
        raise source.error(f"would unpack to {size:,} bytes. Unpack it, and pass the folder.")

    # Archiving a folder puts that folder itself at the top.
    wrapped = len({path.parts[0] for path in paths}) == 1 and any(len(p.parts) > 2 for p in paths)

    def rows() -> Iterator[Row]:
        for path in paths:
            folders = path.parts[wrapped:-1]
            with _explained(source), archive.open(members[path]) as file:
                cell = {"bytes": file.read(members[path].file_size), "path": str(path)}
            yield {"image": cell, "label": folders[0] if folders else ""}

    return Rows(["image", "label"], rows(), named=False)


def _name(member: zipfile.ZipInfo) -> str:
    """`zip` on Linux and macOS writes UTF-8 without the flag that says so."""
    with suppress(UnicodeError):
        return member.filename.encode("cp437").decode()
    return member.filename


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        raise source.error(f"cannot be read as ZIP ({error}). Pack it again.") from error
