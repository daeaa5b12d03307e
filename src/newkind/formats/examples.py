"""A file's items with their labels."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from newkind.errors import Option
from newkind.formats import columns
from newkind.formats.rows import NONE_LABEL, shown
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
    trusted: bool = True,
) -> Examples:
    """Read a file, a folder or "-" (standard input), with items and labels as they are written.

    `text`, `label`, `id` and `time` name columns, and `none` is the label that means "none of the
    classes". `trusted=False`, for a file from a stranger, refuses a table of picture paths and
    Parquet that unpacks to too much.
    """
    with ExitStack() as closing:
        opened = Source(
            path_of(source), closing, text, label, sheet, needs_labels=True, trusted=trusted
        )
        return read_source(opened, none, id, time)


def read_source(
    source: Source, none: Label | None, id: str | None = None, time: str | None = None
) -> Examples:
    table = Table(source, id, time)
    column = columns.label_column(source, table.rows, table.text)
    if table.rows.named:
        source.note(f"{table.contents} are in {table.text!r} and labels in {column!r}.")
    items, cells, ids, times = _by_label(source, table, column)
    if not items:
        raise source.error(NO_ROWS)
    labels = _labels(source, cells, none, typed=table.rows.typed)
    return Examples(items, labels, source.notes, ids or None, times or None)


def _by_label(source: Source, table: Table, column: str) -> tuple[list[Any], ...]:
    """Items, label cells, ids and times, with a row once for each of its labels."""
    found: tuple[list[Any], ...] = [], [], [], []
    items, cells, ids, times = found
    several = 0
    for batch in table.item_batches():
        places = []
        for place, row in enumerate(batch.rows):
            labels = (cell or [""]) if isinstance(cell := row[column], list) else [cell]
            several += len(labels) > 1
            for label in labels:
                if isinstance(label, (list, dict)):
                    raise source.error(
                        f"row {batch.start + place + 1} has an object in {column!r}, not a label. ",
                        *("Pass ", Option("label"), " with another column."),
                    )
                places.append(place)
                cells.append(label)
        for whole, part in ((items, batch.items), (ids, batch.ids), (times, batch.times)):
            whole.extend(map(part.__getitem__, places) if part else ())
    if several:
        source.note(f"Kept {counted(several, 'row')} with several labels under each.")
    return found


def _labels(
    source: Source, cells: list[object], none: str | int | None, *, typed: bool
) -> list[Label | None]:
    names = list(map(shown, cells))
    distinct = set(names)
    nones = {name for name in distinct if none is not None and columns.same_name(name, str(none))}
    if none is not None and not nones:
        source.note(f"No row has the label {none!r}.")
    meaning: dict[str, Label | None] = {name: name for name in distinct} | dict.fromkeys(
        {*nones, NONE_LABEL}
    )
    classes = {name for name in distinct if meaning[name]}
    if typed and all(_is_whole(c) for c, n in zip(cells, names, strict=True) if n in classes):
        meaning |= {name: int(name) for name in classes}
    return [meaning[name] for name in names]


def _is_whole(cell: object) -> bool:
    # Data frames turn a column of integers into floats as soon as one is missing.
    return type(cell) is int or (type(cell) is float and cell.is_integer() and abs(cell) < 2**53)
