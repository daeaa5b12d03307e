"""What every format gives and takes: rows keyed by column."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import BinaryIO

Row = dict[str, object]

NONE_LABEL = "__none__"
"""The label that means "none of the classes" in any file, with no option needed."""

SAMPLE_ROWS = 1000


@dataclass
class Rows:
    """An open file. `types` has the Arrow type of each column, where the format states one."""

    columns: list[str]
    stream: Iterator[Row]
    typed: bool = False  # whether a number in a cell is meant as a number, as in JSON
    named: bool = True  # whether the columns are the file's own, so that one had to be chosen
    types: Mapping[str, object] = field(default_factory=dict)
    class_names: Mapping[str, list[str]] = field(default_factory=dict)  # of columns of numbers

    def add(self, column: str, cell: Callable[[Row], object]) -> None:
        self.columns = [*self.columns, column]
        self.stream = (row | {column: cell(row)} for row in self.stream)

    def sample(self, count: int | None = SAMPLE_ROWS) -> list[Row]:
        """The first rows, which stay in the stream."""
        first = list(islice(self.stream, count))
        self.stream = chain(first, self.stream)
        return first


@dataclass(frozen=True)
class Target:
    """A file being written."""

    file: BinaryIO
    columns: list[str]
    types: Mapping[str, object]
    notes: list[str]


Write = Callable[[list[Row]], None]
OpenWriter = Callable[[Target], AbstractContextManager[Write]]


class CannotHoldError(Exception):
    """A format has no room for a value. `write_table` adds the file's name and the remedy."""


def labelled(pairs: Iterable[tuple[object, object]]) -> Rows:
    """The rows of a format that has texts and labels, but no columns of its own."""
    rows: Iterator[Row] = ({"text": text, "label": label} for text, label in pairs)
    return Rows(["text", "label"], rows, named=False)


def shown(cell: object) -> str:
    """A cell as a person sees it: nothing for a missing value, and 7 for 7.0."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case float():
            return "" if cell != cell else repr(cell).removesuffix(".0")
        case bool() | list() | dict():
            return json.dumps(cell, ensure_ascii=False, default=shown)
        case bytes():
            return cell.decode(errors="backslashreplace")
    return str(cell)


def unique(names: Iterable[str]) -> list[str]:
    """Column names with no blank and no repeat: "column 3", "note (2)"."""
    taken: dict[str, None] = {}
    copies: dict[str, int] = {}
    for place, given in enumerate(names, 1):
        name = base = given.strip() or f"column {place}"
        while name in taken:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        taken[name] = None
    return list(taken)


def listed(names: Iterable[str], *, most: int = 30) -> str:
    """Names for a one-line message, however many and long they are."""
    quoted = [repr(name if len(name) <= 40 else f"{name[:37]}...") for name in names]
    return ", ".join(quoted[:most]) + (" and more" if len(quoted) > most else "")
