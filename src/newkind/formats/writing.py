"""Writing a table or examples, all or nothing."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from newkind.errors import InputError, Option
from newkind.formats import bots, folder, rasa
from newkind.formats.columns import same_name
from newkind.formats.examples import read_source
from newkind.formats.replacing import replacing
from newkind.formats.rows import NONE_LABEL, CannotHoldError, Target, Write, listed
from newkind.formats.source import Source
from newkind.formats.suffixes import FORMATS
from newkind.formats.table import Location, Table, path_of
from newkind.items.labels import Label
from newkind.items.pictures import Picture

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
    items: Sequence[str],
    labels: Sequence[Label | None],
    *,
    none: str | int | None = None,
) -> list[str]:
    """Write examples so that `read`, given the same `none`, gives them back. Returns notes.

    `none` is the label written for "none of the classes": `NONE_LABEL` unless given.
    """
    path = path_of(target)
    if none_label(target) != NONE_LABEL:  # Rasa takes a class of that name for no class
        labels = [None if label == bots.RASA_FALLBACK else label for label in labels]
    written = _written(target, labels, NONE_LABEL if none is None else none)
    if path is None:
        return _put(path, sys.stdout.buffer, items, written)
    if project := rasa.Project.at(path):
        intents = (str(bots.rasa_label(label)) for label in written)
        with _holding(path):
            return project.update(zip(items, intents, strict=True))
    with replacing(path) as file, ExitStack() as closing:
        notes = _put(path, file, items, written)
        if not items:
            return notes
        file.seek(0)
        draft = Source(path, closing, "text", "label", needs_labels=True)
        draft.file = file
        back = read_source(draft, none)
        lost = _tally(items, labels) - _tally(back.items, back.labels)
        if lost:
            texts = listed((text for text, _ in lost), most=3)
            raise InputError(path, f": this format would change {texts}. Write a .jsonl file.")
        if set(back.labels) != set(labels):
            notes.append("The labels are integers, but this file gives them back as text.")
    return notes


def write_pictures(
    target: Location,
    pictures: Sequence[Picture],
    labels: Sequence[Label | None],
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


def holds_pictures(target: Location) -> bool:
    return Path(target).suffix.lower() == ".parquet"


def _written(target: Location, labels: Sequence[Label | None], none: str | int) -> list[str | int]:
    classes = set(labels) - {None}
    if any(same_name(str(name), str(none)) for name in classes):
        raise InputError(
            Path(target), f": {none!r} is a class. Pass ", Option("none"), " with another label."
        )
    if all(type(name) is int for name in classes) and str(none).removeprefix("-").isdecimal():
        none = int(none)
    return [none if label is None else label for label in labels]


def _put(
    path: Path | None, file: BinaryIO, items: Sequence[str], labels: Sequence[Label | None]
) -> list[str]:
    with _writer(path, file, ["text", "label"], {}) as writer:
        for start in range(0, len(items), EXAMPLE_BATCH):
            part = slice(start, start + EXAMPLE_BATCH)
            pairs = zip(items[part], labels[part], strict=True)
            writer.write([{"text": text, "label": label} for text, label in pairs])
    return writer.notes


def _tally(items: Sequence[str], labels: Sequence[Label | None]) -> Counter[tuple[str, str | None]]:
    names = (None if label is None else str(label) for label in labels)
    return Counter(zip(items, names, strict=True))


@contextmanager
def _writer(
    path: Path | None, file: BinaryIO, columns: Sequence[str], types: Mapping[str, object]
) -> Iterator[Writer]:
    writers = {suffix: each.write for suffix, each in FORMATS.items() if each.write}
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
    changed = None if table.holds_pictures else table.text
    return {name: kind for name, kind in types if name != changed or "string" in str(kind)}
