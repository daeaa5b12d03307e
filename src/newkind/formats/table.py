"""Any file as a stream of rows, some of whose columns hold the items."""

import os
from collections.abc import Iterator, Sequence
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
from newkind.items import is_blank
from newkind.items.records import Record, field_name

Location = str | os.PathLike[str]
Names = str | Sequence[str] | None
"""One column, or several."""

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
        self.fields = {column: column} if column else columns.text_columns(source, self.rows)
        """The column of each field, or the one column of plain texts or of pictures."""
        chosen = list(self.fields.values())
        self.text = [*columns.best_named(chosen, columns.TEXT_NAMES), *chosen][0]
        """The column of the items or, of several, the one that is most like a text."""
        by_model = not source.text and set(self.fields) <= set(source.fields)
        self.holds_records = len(chosen) > 1 or by_model
        # An export has its plain texts in a column of that name, beside the fields of its records.
        self._plain = "text" if "text" in (self.columns if by_model else chosen) else None
        held = set(map(field_name, self.fields))
        if not source.text and (missing := [n for n in source.fields if field_name(n) not in held]):
            how = "read as blank" if by_model else "not read"
            source.note(f"Of the model's fields, these are {how}: {listed(missing)}.")
        self._id, self._time = (
            columns.resolve(source, self.columns, name) if name else None for name in (id, time)
        )

    @property
    def contents(self) -> str:
        """Where the items are, for a note."""
        if not self.holds_records:
            return f"{'Pictures' if self.holds_pictures else 'Texts'} are in {self.text!r}"
        return "Each item has the fields " + ", ".join(
            f"{column!r}" + ("" if columns.same_name(name, column) else f" (as {name!r})")
            for name, column in self.fields.items()
        )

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
            if self.holds_pictures or self.holds_records or set(map(type, items)) != {str}:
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
        if self.holds_pictures:
            return pictures.item(self._source, row[self.text], number)
        if not self.holds_records:
            row[self.text] = text = self._text(row[self.text], self.text, number)
            return text
        record: Record = {
            name: self._text(_in_one(row[column]), column, number)
            for name, column in self.fields.items()
        }
        if self._plain and is_blank({k: v for k, v in record.items() if k != self._plain}):
            return self._text(row[self._plain], self._plain, number)
        return record

    def _text(self, cell: object, column: str, number: int) -> str:
        if isinstance(cell, list | dict):
            raise self._source.error(
                f"row {number} has a list or an object in {column!r}, not a text. ",
                *("Pass ", Option("text"), " with another column."),
            )
        return shown(cell)


def _in_one(cell: object) -> object:
    """A field may be a list, such as of tags."""
    if isinstance(cell, list) and not any(isinstance(one, list | dict) for one in cell):
        return ", ".join(shown(one) for one in cell if one is not None)
    return cell


@contextmanager
def open_table(
    source: Location,
    *,
    text: Names = None,
    fields: Sequence[str] = (),
    sheet: str | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
    trusted: bool = True,
) -> Iterator[Table]:
    """Open a file, a folder or "-" (standard input) whose items need no labels."""
    with ExitStack() as closing:
        opened = Source(
            path_of(source),
            closing,
            as_names(text),
            sheet=sheet,
            trusted=trusted,
            day_first=day_first,
            fields=fields,
        )
        table = Table(opened, id, time)
        if table.rows.named:
            table.notes.append(f"{table.contents}.")
        yield table


def column_names(source: Location, *, sheet: str | None = None, trusted: bool = True) -> list[str]:
    """What a user could choose among. A first row that may be a header is taken for one."""
    with ExitStack() as closing:
        opened = Source(path_of(source), closing, sheet=sheet, trusted=trusted, needs_labels=True)
        opened.assume_header = True
        rows = open_rows(opened)
        layouts.apply(opened, rows)
        return rows.columns if rows.named else []


def as_names(names: Names) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else names or ()) if name]


def path_of(location: Location) -> Path | None:
    """None stands for standard input or output."""
    return None if os.fspath(location) == "-" else Path(location)
