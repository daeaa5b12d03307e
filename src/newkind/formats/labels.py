"""The labels in a table's cells, however a tool has written one or several."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from newkind.errors import Option
from newkind.formats.columns import same_name
from newkind.formats.rows import NONE_LABEL, Rows, shown
from newkind.formats.source import Source
from newkind.items.labels import Label, folded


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
            rejected[item].add(folded(shown(cell)))
    return [
        (NONE_LABEL if cell == [] else cell)
        if answer == "accept"
        else (NONE_LABEL if rejected[item] == every_label else "")
        for item, cell, answer in rows
    ]


def unpacked(source: Source, table: Rows, column: str, cells: list[Any]) -> list[Any]:
    """For each cell, its label or a list of its labels."""
    if _is_one_hot(cells):
        source.note("Read each list of 0 and 1 as marking its classes, which are numbered from 0.")
        return [cell and _marked(dict(enumerate(cell))) for cell in cells]
    doccano = column == "label" and {"id", "text", "Comments"}.issubset(table.columns)
    joined = {} if table.typed else _joined(cells, doccano=doccano)
    cells = [joined.get(c, c) if type(c) is str else _of_marks(c, column) for c in cells]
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


def copies_of(source: Source, table: Rows, column: str) -> list[str]:
    """The further columns of a name that the user has given. Jira repeats one for each label."""
    by_name = same_name(source.label or "", column)
    pattern = re.escape(column) + r" \(\d+\)"
    return [name for name in table.columns if by_name and re.fullmatch(pattern, name)]


def as_meant(
    source: Source, cells: Sequence[object], none: Label | None, *, typed: bool
) -> list[Label | None]:
    """With None for no class, and integers where the format has types and all are whole."""
    names = list(map(shown, cells))
    distinct = set(names)
    nones = {name for name in distinct if none is not None and same_name(name, str(none))}
    if none is not None and not nones and NONE_LABEL not in distinct:
        source.note(f"No row has the label {none!r}.")
    meaning: dict[str, Label | None] = {name: name for name in distinct}
    meaning |= dict.fromkeys({*nones, NONE_LABEL})
    classes = {name for name in distinct if meaning[name]}
    if typed and all(_is_whole(c) for c, n in zip(cells, names, strict=True) if n in classes):
        meaning |= {name: int(name) for name in classes}
    return [meaning[name] for name in names]


def _joined(cells: list[Any], *, doccano: bool) -> dict[str, Any]:
    """The cells that hold several labels: Label Studio's as JSON, and doccano's joined by "#"."""
    distinct = {cell for cell in cells if type(cell) is str}
    joined = {}
    for cell in distinct:
        parts = cell.split("#")
        if cell.startswith('{"choices"'):
            with suppress(ValueError, RecursionError):
                joined[cell] = json.loads(cell)["choices"]
        elif len(parts) > 1 and all(parts) and (doccano or distinct.issuperset(parts)):
            joined[cell] = parts
    return joined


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
        all(c is None or (type(c) is list and all(mark in (0, 1) for mark in c)) for c in cells)
        and len(lengths := {len(cell) for cell in cells if cell}) == 1
        and lengths != {1}
    )


def _is_whole(cell: object) -> bool:
    # Data frames turn a column of integers into floats as soon as one is missing.
    return type(cell) is int or (type(cell) is float and cell.is_integer() and abs(cell) < 2**53)
