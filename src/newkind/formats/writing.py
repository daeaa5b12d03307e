"""Writing a table or examples, all or nothing."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from newkind.errors import InputError, Message, Option
from newkind.formats import bots, folder, rasa
from newkind.formats.columns import BODY_NAMES, SUBJECT_NAMES, best_named, same_name
from newkind.formats.examples import read_source
from newkind.formats.replacing import replacing
from newkind.formats.rows import (
    NONE_LABEL,
    CannotHoldError,
    Row,
    Target,
    Write,
    listed,
    shown,
    unique,
)
from newkind.formats.source import Source
from newkind.formats.suffixes import FORMATS
from newkind.formats.table import Location, Table, path_of
from newkind.items.labels import Label, Labelling, each
from newkind.items.pictures import Picture
from newkind.items.records import Record, as_line, field_name

EXAMPLE_BATCH = 10_000


@dataclass(frozen=True)
class Writer:
    """`write` takes rows keyed by column. `notes` is complete once the file is."""

    write: Write
    notes: list[str]


@contextmanager
def write_table(
    target: Location,
    columns: Sequence[str],
    *,
    like: Table | None = None,
    types: Mapping[str, type] | None = None,
) -> Iterator[Writer]:
    """Write the format that the suffix names, or CSV to "-" (standard output).

    The columns that come from `like` keep their Parquet types, and `types` may state int, float or
    str for others. The target changes only on success.
    """
    stated = {**(_types(like) if like else {}), **(types or {})}
    path = path_of(target)
    if path is None:
        sys.stdout.flush()
        with _writer(path, sys.stdout.buffer, columns, stated) as writer:
            yield writer
        return
    with replacing(path) as file, _writer(path, file, columns, stated) as writer:
        yield writer


def write_examples(
    target: Location,
    items: Sequence[str | Record],
    labels: Sequence[Labelling],
    *,
    none: str | int | None = None,
) -> list[str]:
    """Write examples so that `read`, given the same `none`, gives them back. Returns notes.

    `none` is the label written for "none of the classes": `NONE_LABEL` unless given.
    """
    path = path_of(target)
    if none_label(target) != NONE_LABEL:
        if any(len(each(some)) > 1 for some in labels):
            raise InputError(
                Path(target), ": Rasa's examples have one intent. Write a .jsonl file."
            )
        items = [as_line(item) if isinstance(item, dict) else item for item in items]
        firsts = (next(iter(each(some)), None) for some in labels)
        # Rasa takes a class of that name for no class.
        labels = [None if label == bots.RASA_FALLBACK else label for label in firsts]
    written = _written(target, labels, NONE_LABEL if none is None else none)
    columns, rows = spread(items, ["label"], [[label] for label in written])
    if path is None:
        return _put(path, sys.stdout.buffer, columns, rows)
    if project := rasa.Project.at(path):
        intents = (str(bots.rasa_label(label)) for label in written)
        with _holding(path):
            return project.update(zip(map(str, items), intents, strict=True))
    with replacing(path) as file, ExitStack() as closing:
        notes = _put(path, file, columns, rows)
        if not items:
            return notes
        file.seek(0)
        fields = columns[:-1]
        draft = Source(path, closing, fields, ["label"], needs_labels=True)
        draft.file = file
        back = read_source(draft, none)
        whole = fields[0] if len(fields) == 1 else "text"
        again = [item if isinstance(item, dict) else {whole: item} for item in back.items]
        if lost := _tally(fields, rows, labels) - _tally(fields, again, back.labels):
            texts = listed((" ".join(filter(None, cells)) for cells, _ in lost), most=3)
            raise InputError(path, f": this format would change {texts}. Write a .jsonl file.")
        if _classes(back.labels) != _classes(labels):
            notes.append("The labels are integers, but this file gives them back as text.")
    usual = {*best_named(fields, SUBJECT_NAMES)[:1], *best_named(fields, BODY_NAMES)[:1]}
    if len(fields) > 1 and set(fields) != usual:
        notes.append(Message("To start a model from it, pass ", Option("text", fields), "."))
    return notes


def spread(
    items: Sequence[str | Record],
    others: list[str],
    cells: Sequence[Sequence[object]],
    plain: str = "text",
) -> tuple[list[str], list[Row]]:
    """A table with a column for each field, or `plain` for plain items, and then the others."""
    records = [item if isinstance(item, dict) else {plain: item} for item in items]
    names = dict.fromkeys(name for record in records for name in record) or [plain]
    spelled = {field_name(name): name for name in names}
    # A field that is named like another column makes way for it.
    headings = dict(zip(spelled, unique([*others, *spelled.values()])[len(others) :], strict=True))
    column = {name: headings[field_name(name)] for name in names}
    rows: list[Row] = [
        {column[name]: value for name, value in record.items()}
        | dict(zip(others, rest, strict=True))
        for record, rest in zip(records, cells, strict=True)
    ]
    return [*headings.values(), *others], rows


def write_pictures(
    target: Location,
    pictures: Sequence[Picture],
    labels: Sequence[Labelling],
    *,
    none: str | int | None = None,
) -> list[str]:
    """Write kept pictures into Parquet, or their paths into any other table. Returns notes."""
    whole = holds_pictures(target)
    if not whole and any(picture.form != "path" for picture in pictures):
        raise InputError(
            Path(target), ": some pictures have no path to write. Write a .parquet file."
        )
    rows = zip(
        pictures, _written(target, labels, NONE_LABEL if none is None else none), strict=True
    )
    with write_table(target, ["image", "label"]) as writer:
        for picture, label in rows:
            cell = {"bytes": picture.source, "path": picture.name} if whole else picture.name
            writer.write([{"image": cell, "label": label}])
    return writer.notes


def none_label(target: Location) -> str:
    """What stands for no class in the file, unless another label is given."""
    is_rasa = Path(target).suffix.lower() in folder.YAML or os.path.isdir(target)  # noqa: PTH112
    return bots.RASA_FALLBACK if is_rasa else NONE_LABEL


def holds_lists(target: Location) -> bool:
    return Path(target).suffix.lower() in (".jsonl", ".ndjson", ".parquet")


def holds_pictures(target: Location) -> bool:
    return Path(target).suffix.lower() == ".parquet"


def _written(target: Location, labels: Sequence[Labelling], none: str | int) -> list[Any]:
    classes = _classes(labels)
    if any(same_name(str(name), str(none)) for name in classes):
        raise InputError(
            Path(target), f": {none!r} is a class. Pass ", Option("none"), " with another label."
        )
    if all(type(name) is int for name in classes) and str(none).removeprefix("-").isdecimal():
        none = int(none)
    if list in map(type, labels):  # Parquet's column cannot mix lists with single labels
        return [each(label) or [none] for label in labels]
    return [none if label is None else label for label in labels]


def _classes(labels: Sequence[Labelling]) -> set[Label]:
    return {one for some in labels for one in each(some)}


def _put(path: Path | None, file: BinaryIO, columns: list[str], rows: list[Row]) -> list[str]:
    with _writer(path, file, columns, {}) as writer:
        for start in range(0, len(rows), EXAMPLE_BATCH):
            writer.write(rows[start : start + EXAMPLE_BATCH])
    return writer.notes


def _tally(
    fields: list[str], rows: Sequence[Row], labels: Sequence[Labelling]
) -> Counter[tuple[tuple[str, ...], frozenset[str]]]:
    return Counter(
        (tuple(shown(row.get(field)) for field in fields), frozenset(map(str, each(label))))
        for row, label in zip(rows, labels, strict=True)
    )


@contextmanager
def _writer(
    path: Path | None, file: BinaryIO, columns: Sequence[str], types: Mapping[str, object]
) -> Iterator[Writer]:
    writers = {suffix: one.write for suffix, one in FORMATS.items() if one.write}
    suffix = path.suffix.lower() if path else ".csv"
    name = path or "standard output"
    if suffix not in writers:
        raise InputError(name, f": cannot write this format. Use one of {', '.join(writers)}.")
    target = Target(file, list(columns), types, notes=[])
    with _holding(name), writers[suffix](target) as write:
        yield Writer(write, target.notes)


@contextmanager
def _holding(name: Path | str) -> Iterator[None]:
    try:
        yield
    except (CannotHoldError, UnicodeEncodeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(name, f": {cause}. Write a .jsonl file.") from error


def _types(table: Table) -> dict[str, object]:
    """The text column comes as str, whatever it was."""
    types = table.rows.types.items()
    changed = None if table.holds_pictures or table.holds_records else table.text
    return {name: kind for name, kind in types if name != changed or "string" in str(kind)}
