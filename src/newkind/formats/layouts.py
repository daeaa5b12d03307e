"""Values nested in a row, by a path such as `data.text`, and where known tools put theirs."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from newkind.formats import columns
from newkind.formats.rows import SAMPLE_ROWS, Rows
from newkind.formats.source import Source
from newkind.items.labels import folded


class Layout(NamedTuple):
    columns: set[str]
    """By which it is known, in any letter case."""
    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()


LAYOUTS = {
    "Label Studio": Layout({"data", "annotations"}, label=("annotations.result.value.choices",)),
    "spaCy": Layout({"text", "cats"}, label=("cats",)),
    "Prodigy": Layout({"text", "options", "accept", "answer"}, label=("accept",)),
    "Jira": Layout({"summary", "issue key"}, text=("summary", "description")),
}


def apply(source: Source, rows: Rows, *others: str | None) -> None:
    """Choose what the user has left open, and make a column of each path that is named."""
    unlabelled = source.needs_labels and not columns.best_named(rows.columns, columns.LABEL_NAMES)
    for layout in LAYOUTS.values():
        if layout.columns.issubset(map(folded, rows.columns)):
            if not (source.text or source.fields):
                source.text = [name for name in rows.columns if folded(name) in layout.text]
            source.label = source.label or (layout.label if unlabelled else ())
    paths = [name for name in (*(source.text or source.fields), *source.label, *others) if name]
    if not source.text and not columns.best_named(rows.columns, columns.TEXT_NAMES):
        nested = {path for row in rows.sample() for path in _paths_of_texts(row)}
        for usual in (columns.TEXT_NAMES, columns.SUBJECT_NAMES):
            paths += columns.best_named(sorted(nested), usual)
    for path in paths:
        steps = path.replace("[]", "").split(".")
        if path in rows.columns or len(steps) == 1:
            continue
        sample = rows.sample(None if source.needs_labels else SAMPLE_ROWS)
        if any(_at(row, steps) is not None for row in sample):
            rows.add(path, partial(_at, steps=steps))


def _at(value: Any, steps: list[str]) -> object:
    """A path goes through every entry of a list, unless it has the number of one, from 0."""
    if not steps:
        return value
    if isinstance(value, dict):
        return _at(value.get(steps[0]), steps[1:])
    if not isinstance(value, list):
        return None
    if steps[0].isdecimal():
        return _at(value[int(steps[0])], steps[1:]) if int(steps[0]) < len(value) else None
    found = [one for entry in value if (one := _at(entry, steps)) is not None]
    return [each for one in found for each in (one if isinstance(one, list) else [one])] or None


def _paths_of_texts(entry: dict[str, object], above: str = "") -> Iterator[str]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _paths_of_texts(value, f"{above}{key}.")
        elif above and isinstance(value, str):
            yield f"{above}{key}"
