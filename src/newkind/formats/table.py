"""Any file as a stream of rows, one of whose columns holds the items."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

from newkind.errors import Option
from newkind.formats import columns, details, layouts, pictures
from newkind.formats.rows import Row, listed, shown
from newkind.formats.source import Source
from newkind.formats.suffixes import open_rows

Location = str | os.PathLike[str]

ROWS_A_BATCH = 8192
PICTURES_A_BATCH = 512
NO_ROWS = "has no rows. Check that it was saved or exported in full."


@dataclass(frozen=True)
class Batch:
    """Rows of a table, with each one's item and, if their columns were named, its id and time."""

    rows: list[Row]
    items: list[Any]
    ids: list[Any] | None
    times: list[Any] | None
    start: int
    """How many rows came before."""
    last: bool


class Table:
    """An open file. `notes` can grow until its last row is read."""

    def __init__(self, source: Source, id: str | None = None, time: str | None = None) -> None:
        self._source = source
        self.rows = open_rows(source)
        if not self.rows.columns:
            raise source.error(NO_ROWS)
        layouts.apply(source, self.rows, id, time)
        self.columns = self.rows.columns
        self.notes = source.notes
        column = pictures.picture_column(source, self.rows)
        self.holds_pictures = column is not None
        self.text = column or columns.text_column(source, self.rows)
        """The column of the items, whichever kind they are."""
        self._id, self._time = (
            columns.resolve(source, self.columns, name) if name else None for name in (id, time)
        )

    @property
    def contents(self) -> str:
        return "Pictures" if self.holds_pictures else "Texts"

    def batches(self, size: int) -> Iterator[list[Row]]:
        """The rows in order. Each has every column, and texts are str."""
        return (batch.rows for batch in self.item_batches(size) if batch.rows)

    def item_batches(self, size: int | None = None) -> Iterator[Batch]:
        """All but the last are full. The last may be empty, and the file is closed by then."""
        size = size or (PICTURES_A_BATCH if self.holds_pictures else ROWS_A_BATCH)
        empty: Row = dict.fromkeys(self.columns)
        late: set[str] = set()
        for start in count(0, size):
            rows = [empty | row for row in islice(self.rows.stream, size)]
            late.update(*[row.keys() - empty for row in rows if len(row) > len(empty)])
            items = [row[self.text] for row in rows]
            if self.holds_pictures or set(map(type, items)) != {str}:
                items = [self._item(row, number) for number, row in enumerate(rows, start + 1)]
            ids, times = (
                read(self._source, [row[name] for row in rows], start) if name else None
                for name, read in ((self._id, details.read_ids), (self._time, details.read_times))
            )
            if len(rows) < size:
                break
            yield Batch(rows, items, ids, times, start, last=False)
        if late:
            self.notes.append(f"Keys that came too late to be columns: {listed(sorted(late))}.")
        self._source.closing.close()  # Windows cannot replace an open file with its own output
        yield Batch(rows, items, ids, times, start, last=True)

    def _item(self, row: Row, number: int) -> object:
        cell = row[self.text]
        if self.holds_pictures:
            return pictures.item(self._source, cell, number)
        if isinstance(cell, list | dict):
            raise self._source.error(
                f"row {number} has a list or an object in {self.text!r}, not a text. ",
                *("Pass ", Option("text"), " with another column."),
            )
        row[self.text] = text = shown(cell)
        return text


@contextmanager
def open_table(
    source: Location,
    *,
    text: str | None = None,
    sheet: str | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
    trusted: bool = True,
) -> Iterator[Table]:
    """Open a file, a folder or "-" (standard input) whose items need no labels."""
    with ExitStack() as closing:
        opened = Source(
            path_of(source), closing, text=text, sheet=sheet, trusted=trusted, day_first=day_first
        )
        table = Table(opened, id, time)
        if table.rows.named:
            table.notes.append(f"{table.contents} are in {table.text!r}.")
        yield table


def column_names(source: Location, *, sheet: str | None = None, trusted: bool = True) -> list[str]:
    """What a user could choose among. A first row that may be a header is taken for one."""
    with ExitStack() as closing:
        opened = Source(path_of(source), closing, sheet=sheet, trusted=trusted, needs_labels=True)
        opened.assume_header = True
        rows = open_rows(opened)
        layouts.apply(opened, rows)
        return rows.columns if rows.named else []


def path_of(location: Location) -> Path | None:
    """None stands for standard input or output."""
    return None if os.fspath(location) == "-" else Path(location)
