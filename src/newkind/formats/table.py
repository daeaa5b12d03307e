"""Any file as a stream of rows, one of whose columns holds the items."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

from newkind.formats import columns, pictures
from newkind.formats.rows import Row, listed, shown
from newkind.formats.source import Source
from newkind.formats.suffixes import open_rows
from newkind.items.pictures import PictureFile

Location = str | os.PathLike[str]
Item = str | Path | PictureFile


class Table:
    """An open file. `notes` can grow until its last row is read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.rows = open_rows(source)
        if not self.rows.columns:
            raise source.error("has no rows. Check that it was saved or exported in full.")
        self.columns = self.rows.columns
        self.notes = source.notes
        column = pictures.column(source, self.rows)
        self.holds_pictures = column is not None
        self.text = column or columns.text_column(source, self.rows)
        """The column of the items, whichever kind they are."""

    @property
    def contents(self) -> str:
        return "Pictures" if self.holds_pictures else "Texts"

    def column(self, name: str) -> str:
        """The column that a user means by a name in any letter case, or by a number from 1."""
        return columns.resolve(self._source, self.columns, name)

    def batches(self, size: int) -> Iterator[list[Row]]:
        """The rows in order. Each has every column, and texts are str. `item` gives pictures."""
        empty: Row = dict.fromkeys(self.columns)
        late: set[str] = set()
        done = 0
        while batch := [empty | row for row in islice(self.rows.stream, size)]:
            for number, row in enumerate(batch, done + 1):
                if type(row[self.text]) is not str and not self.holds_pictures:
                    row[self.text] = self.item(row, number)
                if len(row) > len(empty):
                    late.update(row.keys() - empty)
            done += len(batch)
            yield batch
        if late:
            self.notes.append(f"Keys that came too late to be columns: {listed(sorted(late))}.")
        self._source.closing.close()  # Windows cannot replace an open file with its own output

    def item(self, row: Row, number: int) -> Item:
        cell = row.get(self.text)
        if self.holds_pictures:
            return pictures.item(self._source, cell, number)
        if isinstance(cell, str):
            return cell
        if isinstance(cell, list | dict):
            raise self._source.error(
                f"row {number} has a list or an object in {self.text!r}, not a text. "
                "Pass --text with another column."
            )
        return shown(cell)


@contextmanager
def open_table(
    source: Location,
    *,
    text: str | None = None,
    sheet: str | None = None,
    trusted: bool = True,
) -> Iterator[Table]:
    """Open a file, a folder or "-" (standard input) whose items need no labels."""
    with ExitStack() as closing:
        table = Table(Source(path_of(source), closing, text=text, sheet=sheet, trusted=trusted))
        if table.rows.named:
            table.notes.append(f"{table.contents} are in {table.text!r}.")
        yield table


def path_of(location: Location) -> Path | None:
    """None stands for standard input or output."""
    return None if os.fspath(location) == "-" else Path(location)
