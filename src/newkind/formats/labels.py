"""The labels in a table's cells, however a tool has written one or several."""

import ast
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from newkind.errors import Option
from newkind.formats.columns import MARKED, are_marks, same_name
from newkind.formats.rows import NONE_LABEL, Rows, shown
from newkind.formats.source import Source
from newkind.items.labels import Label, folded

SEPARATORS = "|;,"  # between the labels in a cell. The first that a column has is its own.
LONGEST_LIST = 100_000  # characters


def after_verdicts(
    source: Source, items: list[Any], cells: list[Any], answers: list[Any]
) -> list[Any]:
    """Prodigy keeps a label that a person has rejected or passed over, and says so in `answer`.

    An item is of no class once every label of the file has been rejected for it.
    """
    if not all(answer in ("accept", "reject", "ignore") for answer in answers):
        return cells
    source.note("Read 'answer' as Prodigy's: only accepted labels are learned.")
    rows = list(zip(items, cells, answers, strict=True))
    every_label = {folded(shown(cell)) for cell in cells}
    rejected = defaultdict(set)
    for item, cell, answer in rows:
        if answer == "reject" and not isinstance(cell, list):
            rejected[shown(item)].add(folded(shown(cell)))
    return [
        (NONE_LABEL if cell == [] else cell)
        if answer == "accept"
        else (NONE_LABEL if rejected[shown(item)] == every_label else "")
        for item, cell, answer in rows
    ]


def unpacked(source: Source, table: Rows, column: str, cells: list[Any]) -> list[Any]:
    """For each cell, its label or a list of its labels."""
    doccano = column == "label" and {"id", "text", "Comments"}.issubset(table.columns)
    as_written = source.multi_label is False or (table.typed and not source.multi_label)
    joined = {} if as_written else _joined(cells, sure=bool(source.multi_label), doccano=doccano)
    cells = [joined.get(c, c) if type(c) is str else _of_marks(c, column) for c in cells]
    if _is_one_hot(cells):
        source.note("Read each list of 0 and 1 as marking its classes, which are numbered from 0.")
        return [cell and _marked(dict(enumerate(cell))) for cell in cells]
    for number, cell in enumerate(cells, 1):
        if type(cell) is dict or (type(cell) is list and {list, dict} & set(map(type, cell))):
            raise source.error(
                f"row {number} has an object in {column!r}, not a label. ",
                *("Pass ", Option("label"), f" with another column, or a path: '{column}.KEY'."),
            )
    if names := table.class_names.get(column):
        named = dict(enumerate(names)) | {-1: ""}
        return [[named.get(n, n) for n in (c if type(c) is list else [c])] for c in cells]
    return cells


def of_columns(names: list[str], rows: list[list[Any]]) -> list[Any]:
    """Each column holds a label or, if all hold 0 and 1, marks the class of its name."""
    if are_marks(map(shown, chain(*rows))):
        marks = ([shown(cell).strip().casefold() for cell in row] for row in rows)
        return [
            _marked({name: mark in MARKED for name, mark in zip(names, row, strict=True)})
            if any(row)
            else ""
            for row in marks
        ]
    return [[cell for cell in row if shown(cell)] or "" for row in rows]


def as_meant(source: Source, cells: Sequence[Any], none: Label | None, *, typed: bool) -> list[Any]:
    """With None for no class, and integers where the format has types and all are whole."""
    has_lists = list in map(type, cells)
    flat = [one for c in cells for one in (c if type(c) is list else [c])] if has_lists else cells
    names = list(map(shown, flat))
    distinct = set(names)
    nones = {name for name in distinct if none is not None and same_name(name, str(none))}
    if none is not None and not nones and NONE_LABEL not in distinct:
        source.note(f"No row has the label {none!r}.")
    meaning: dict[str, Label | None] = {name: name for name in distinct}
    meaning |= dict.fromkeys({*nones, NONE_LABEL})
    classes = {name for name in distinct if meaning[name]}
    if typed and all(_is_whole(c) for c, n in zip(flat, names, strict=True) if n in classes):
        meaning |= {name: int(name) for name in classes}
    if not has_lists:
        return [meaning[name] for name in names]
    rows = [[meaning[shown(one)] for one in (c if type(c) is list else [c])] for c in cells]
    lists = [list(dict.fromkeys(one for one in row if one not in (None, ""))) for row in rows]
    several = source.multi_label or any(len(some) > 1 for some in lists)
    # Where rows have several labels, an empty list says that none applies.
    return [
        (some if several else some[0])
        if some
        else None
        if None in row or (several and not row)
        else ""
        for row, some in zip(rows, lists, strict=True)
    ]


def in_one_cell(labels: Sequence[Label]) -> str:
    """Several labels, for a format that has no lists."""
    names = list(map(str, labels))
    return shown(names) if set(SEPARATORS + "[") & set("".join(names)) else "; ".join(names)


def _joined(cells: list[Any], *, sure: bool, doccano: bool) -> dict[str, Any]:
    """The cells that hold several labels: as a list written out, or with a separator.

    Unless that is `sure`, some cell must show it, by parts that are all labels elsewhere.
    """
    distinct = {cell for cell in cells if type(cell) is str}
    joined = {cell: found for cell in distinct if (found := _written_list(cell)) is not None}
    plain = distinct - joined.keys()
    for separator in "#" + SEPARATORS:
        parts = {c: [one.strip() for one in c.split(separator)] for c in plain if separator in c}
        if separator == "#":  # which C# has too
            parts = {cell: some for cell, some in parts.items() if all(some)}
        said = doccano if separator == "#" else sure
        if any(said or (all(some) and plain.issuperset(some)) for some in parts.values()):
            return joined | parts
    return joined


def _written_list(cell: str) -> list[Any] | None:
    """As JSON, as Label Studio wraps it, or as pandas writes a list."""
    if cell.startswith(("[", '{"choices"')) and len(cell) < LONGEST_LIST:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                found = parse(cell)
                found = found["choices"] if isinstance(found, dict) else found
                if isinstance(found, list) and {str, int}.issuperset(map(type, found)):
                    return found
    return None


def _of_marks(cell: Any, column: str) -> Any:
    """spaCy marks each class with 0 or 1."""
    is_marks = isinstance(cell, dict) and all(mark in (0, 1, None) for mark in cell.values())
    if is_marks and (len(cell) > 1 or column == "cats"):
        return _marked(cell) if cell else ""
    return cell


def _marked(marks: dict[Any, Any]) -> list[Any]:
    return [label for label, mark in marks.items() if mark] or [NONE_LABEL]


def _is_one_hot(cells: list[Any]) -> bool:
    return (
        all(
            c in (None, "") or (type(c) is list and all(mark in (0, 1) for mark in c))
            for c in cells
        )
        and len(lengths := {len(cell) for cell in cells if cell}) == 1
        and lengths != {1}
    )


def _is_whole(cell: object) -> bool:
    # Data frames turn a column of integers into floats as soon as one is missing.
    return type(cell) is int or (type(cell) is float and cell.is_integer() and abs(cell) < 2**53)
