"""The ids and times in a table's cells, whatever the format has made of them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from newkind.errors import Option
from newkind.formats.rows import shown
from newkind.formats.source import Source
from newkind.items import times

_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0+")
_DAY_AND_MONTH = re.compile(r"(?<![0-9:])([0-9]{1,2})[./-] ?([0-9]{1,2})[./-] ?[0-9]{2}")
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
    """Times as spreadsheets and help desks write them become datetimes. The rest is left."""
    if source.day_first is None:
        orders = (_day_first(cell) for cell in cells if isinstance(cell, str))
        source.day_first = next((order for order in orders if order is not None), None)
    return [_time(source, cell, number) for number, cell in enumerate(cells, start + 1)]


def _time(source: Source, cell: object, number: int) -> object:
    if isinstance(cell, int | float) and not times.from_number(cell):
        return shown(cell)  # an amount or a year, which must not be taken for seconds since 1970
    if not isinstance(cell, str) or not cell.strip() or times.NUMBER.fullmatch(cell.strip()):
        return cell
    with suppress(ValueError):
        datetime.fromisoformat(cell.strip())
        return cell
    if (digits := _DAY_AND_MONTH.search(cell)) and int(digits[1]) != int(digits[2]):
        shows = _day_first(cell)
        if source.day_first is None:
            raise source.error(
                f"row {number} has the time {cell[:40]!r}, whose day may come first or second. ",
                *("Pass ", Option("day_first", True), " or ", Option("day_first", False), "."),
            )
        if shows not in (None, source.day_first):
            raise source.error(
                f"row {number} has the time {cell[:40]!r}, but the days were taken to come "
                f"{'first' if source.day_first else 'second'}. Write all times in one way."
            )
    return _parsed(cell, day_first=bool(digits and source.day_first)) or cell


def _day_first(cell: str) -> bool | None:
    """None unless the cell shows it, by a day over 12."""
    if not (digits := _DAY_AND_MONTH.search(cell)):
        return None
    first, second = (int(part) > 12 for part in digits.groups())
    return None if first == second else first


def _parsed(text: str, *, day_first: bool) -> datetime | None:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> timezone | None:
        if name and offset is None:  # CST is one of three
            raise ValueError(name)
        return None if offset is None else timezone(timedelta(seconds=offset))

    text = re.sub(r"\b(GMT|UTC)(?=[+-])", "", text)  # or the sign would be read as POSIX has it
    try:
        moment = parser.parse(text, default=datetime.min, dayfirst=day_first, tzinfos=zone)
    except (ValueError, OverflowError):
        return None
    return moment if moment.year > 1 else None
