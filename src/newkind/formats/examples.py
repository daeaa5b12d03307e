"""A file's items with their labels."""

from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Any

from newkind.formats import columns, labels
from newkind.formats.rows import shown
from newkind.formats.source import Source
from newkind.formats.table import NO_ROWS, Location, Table, path_of
from newkind.items.labels import Label
from newkind.plurals import counted


@dataclass(frozen=True)
class Examples:
    """A label is None for "none of the classes", and "" where the file has none."""

    items: list[Any]
    """Texts, or pictures as paths or bytes."""
    labels: list[Label | None]
    notes: list[str]
    ids: list[Any] | None = None
    times: list[Any] | None = None
    """Like `ids`, a cell for each item, if its column was named."""


def read(
    source: Location,
    *,
    text: str | None = None,
    label: str | None = None,
    sheet: str | None = None,
    none: str | int | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
    trusted: bool = True,
) -> Examples:
    """Read a file, a folder or "-" (standard input), with items and labels as they are written.

    `text`, `label`, `id` and `time` name columns, and `none` is the label that means "none of the
    classes". `day_first` settles times such as 01/02/2027. `trusted=False`, for a file from a
    stranger, refuses a table of picture paths and Parquet that unpacks to too much.
    """
    with ExitStack() as closing:
        opened = Source(
            path_of(source),
            closing,
            text,
            label,
            sheet,
            needs_labels=True,
            trusted=trusted,
            day_first=day_first,
        )
        return read_source(opened, none, id, time)


def read_source(
    source: Source, none: Label | None, id: str | None = None, time: str | None = None
) -> Examples:
    table = Table(source, id, time)
    column = columns.label_column(source, table.rows, table.text)
    if table.rows.named:
        source.note(f"{table.contents} are in {table.text!r} and labels in {column!r}.")
    copies = labels.copies_of(source, table.rows, column)
    items, cells, answers, ids, times = (list[Any]() for _ in range(5))
    for batch in table.item_batches():
        items += batch.items
        cells += [
            [row[name] for name in (column, *copies) if shown(row[name])] if copies else row[column]
            for row in batch.rows
        ]
        answers += [row.get("answer") for row in batch.rows]
        ids += batch.ids or ()
        times += batch.times or ()
    if not items:
        raise source.error(NO_ROWS)
    if column != "answer":
        cells = labels.after_verdicts(source, items, cells, answers)
    cells = labels.unpacked(source, table.rows, column, cells)
    if list in map(type, cells):
        lists = [(cell or [""]) if isinstance(cell, list) else [cell] for cell in cells]
        if several := sum(len(some) > 1 for some in lists):
            source.note(f"Kept {counted(several, 'row')} with several labels under each.")
        cells, places = list(chain(*lists)), [n for n, some in enumerate(lists) for _ in some]
        items, ids, times = (one and [one[n] for n in places] for one in (items, ids, times))
    meant = labels.as_meant(source, cells, none, typed=table.rows.typed)
    return Examples(items, meant, source.notes, ids or None, times or None)
