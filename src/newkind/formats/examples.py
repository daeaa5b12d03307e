"""A file's items with their labels."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from newkind.formats import columns, labels
from newkind.formats.rows import listed
from newkind.formats.source import Source
from newkind.formats.table import NO_ROWS, Location, Names, Table, as_names, path_of
from newkind.items.labels import Label


@dataclass(frozen=True)
class Examples:
    """A label is None for "none of the classes", and "" where the file has none."""

    items: list[Any]
    """Texts, records, or pictures as paths or bytes."""
    labels: list[Any]
    """Each class, or each list of classes if the file has several labels a row."""
    notes: list[str]
    ids: list[Any] | None = None
    times: list[Any] | None = None
    """Like `ids`, a cell for each item, if its column was named."""


def read(
    source: Location,
    *,
    text: Names = None,
    label: Names = None,
    fields: Sequence[str] = (),
    multi_label: bool | None = None,
    sheet: str | None = None,
    none: str | int | None = None,
    id: str | None = None,
    time: str | None = None,
    day_first: bool | None = None,
    trusted: bool = True,
) -> Examples:
    """Read a file, a folder or "-" (standard input), with items and labels as they are written.

    `text`, `label`, `id` and `time` name columns. Several for `text` give records, and without it
    `fields`, a model's, are looked for. `multi_label` says whether a cell such as "a; b" holds
    several labels. `none` is the label that means "none of the classes". `day_first` settles times
    such as 01/02/2027. `trusted=False`, for a file from a stranger, refuses a table of picture
    paths and Parquet that unpacks to too much.
    """
    with ExitStack() as closing:
        opened = Source(
            path_of(source),
            closing,
            as_names(text),
            as_names(label),
            sheet,
            needs_labels=True,
            trusted=trusted,
            day_first=day_first,
            fields=fields,
            multi_label=multi_label,
        )
        return read_source(opened, none, id, time)


def read_source(
    source: Source, none: Label | None, id: str | None = None, time: str | None = None
) -> Examples:
    table = Table(source, id, time)
    named = columns.label_columns(source, table.rows, list(table.fields.values()))
    if table.rows.named:
        join = ", and labels are" if table.holds_records else " and labels"
        source.note(f"{table.contents}{join} in {listed(named, most=5)}.")
    column, *others = named
    items, cells, answers, ids, times = (list[Any]() for _ in range(5))
    for batch in table.item_batches():
        items += batch.items
        cells += [[row[name] for name in named] if others else row[column] for row in batch.rows]
        answers += [row.get("answer") for row in batch.rows]
        ids += batch.ids or ()
        times += batch.times or ()
    if not items:
        raise source.error(NO_ROWS)
    if others:
        cells = labels.of_columns(named, cells)
    elif column != "answer":
        cells = labels.after_verdicts(source, items, cells, answers)
    cells = labels.unpacked(source, table.rows, column, cells)
    meant = labels.as_meant(source, cells, none, typed=table.rows.typed)
    return Examples(items, meant, source.notes, ids or None, times or None)
