"""The ids and times in a table's cells, whatever the format has made of them."""

import re
from decimal import Decimal

from newkind.errors import Option
from newkind.formats.rows import shown
from newkind.formats.source import Source
from newkind.items import times

_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0+")
_ROUNDED = re.compile(r"[1-9](\.[0-9]+)?[eE]\+[0-9]+")


def read_ids(source: Source, cells: list[object], start: int) -> list[object]:
    """7.0 is 7, as a data frame writes a column of integers that has a gap. 007 stays 007."""
    floats = all(_FLOAT.fullmatch(cell) for cell in cells if cell and isinstance(cell, str))
    ids: list[object] = []
    for number, cell in enumerate(cells, start + 1):
        if isinstance(cell, Decimal | float | str):
            text = cell if isinstance(cell, str) else str(cell)
            if _ROUNDED.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= 2**53):
                raise source.error(
                    f"row {number} has the id {text}, which has lost its last digits. ",
                    *("Export the ids as text, or pass ", Option("id"), " with another column."),
                )
            if _FLOAT.fullmatch(text) and (floats or not isinstance(cell, str)):
                cell = int(text.partition(".")[0])
        ids.append(shown(cell) if isinstance(cell, bytes) else cell)
    return ids


def read_times(source: Source, cells: list[object], start: int) -> list[object]:
    """A small number in a file is an amount or a year, never a moment in 1970: it stays text."""
    return [
        shown(cell) if isinstance(cell, int | float) and not times.from_number(cell) else cell
        for cell in cells
    ]
