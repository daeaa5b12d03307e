"""Which column of a table holds pictures, and the picture that a cell stands for."""

import os
from pathlib import Path

from newkind.formats import columns
from newkind.formats.rows import Rows, shown
from newkind.formats.source import Source
from newkind.items.pictures import PictureFile

# HEIC cannot be read, but must be named as a picture and not passed over as a stray file.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".avif"),
    *(".heic", ".heif"),
)
NAMES = ("image img picture photo",)
ROWS_LOOKED_AT = 20

_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"RIFF", b"II*\0", b"MM\0*")


def read_one(source: Source) -> Rows:
    """A picture file, as a table of one row."""
    return Rows(["image"], iter([{"image": source.path}]), named=False)


def picture_column(source: Source, rows: Rows) -> str | None:
    """The column of pictures, unless the table's items are texts."""
    sample = rows.sample(ROWS_LOOKED_AT)
    asked = [columns.resolve(source, rows.columns, name) for name in source.text]
    if len(asked) > 1 or (source.fields and not asked):  # a record has no pictures
        return None
    found = []
    for name in asked or rows.columns:
        cells = [cell for row in sample if (cell := row.get(name)) not in (None, "")]
        if cells and all(map(_is_picture, cells)):
            found.append(name)
    if asked or not found:
        return found[0] if found else None
    if named := columns.best_named(found, NAMES):
        return columns.only(source, rows, named, "text")
    # Beside a column that is called text, file names are only attachments.
    others = [name for name in rows.columns if name not in found]
    if columns.best_named(others, columns.TEXT_NAMES):
        return None
    return columns.only(source, rows, found, "text")


def item(source: Source, cell: object, number: int) -> Path | PictureFile | str:
    """A missing picture is a blank."""
    if isinstance(cell, Path):  # no format gives one, so the user named it or its folder
        return cell
    content, name = (
        (cell.get("bytes"), cell.get("path")) if isinstance(cell, dict) else (cell, cell)
    )
    if isinstance(content, bytes):
        return PictureFile(content, name if isinstance(name, str) and name else f"#{number}")
    if not (written := shown(name).strip()):
        return ""
    if not source.trusted:
        raise source.error("gives pictures by their paths, which are not read here. Send pictures.")
    # Paths are relative to the table or, failing that, to where the user is.
    beside = (source.path.parent if source.path else Path()) / written
    return next(filter(os.path.exists, [beside, Path(written)]), beside)


def writable(cell: object, *, whole: bool) -> object:
    """A picture's cell, for a table that can or cannot hold `whole` pictures."""
    if isinstance(cell, dict | bytes) and not whole:
        return cell.get("path") if isinstance(cell, dict) else None
    return str(cell) if isinstance(cell, Path) else cell


def _is_picture(cell: object) -> bool:
    if isinstance(cell, Path):
        return True
    if isinstance(cell, dict):
        return cell.keys() == {"bytes", "path"}
    if isinstance(cell, bytes):
        return cell.startswith(_SIGNATURES) or cell[4:8] == b"ftyp"
    return isinstance(cell, str) and cell.strip().lower().endswith(SUFFIXES) and "://" not in cell
