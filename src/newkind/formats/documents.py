"""From a parsed JSON or YAML document to rows: records, columns, classes or a bot's export."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

from newkind.formats import bots, grid
from newkind.formats.columns import LABEL_NAMES, TEXT_NAMES, rank
from newkind.formats.header import has_name
from newkind.formats.rows import Row, Rows, labelled, listed, shown
from newkind.formats.source import Source

MAX_DEPTH = 100
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."


def to_rows(source: Source, document: object) -> Rows:
    if isinstance(document, dict):
        return _from_mapping(source, document)
    entries: list[Any] = document if isinstance(document, list) else [document]
    if all(isinstance(entry, list) for entry in entries):
        return replace(grid.to_rows(source, enumerate(entries, 1)), typed=True)
    records = [record(source, entry) for entry in entries]
    return Rows(keys(records), iter(records), typed=True)


def record(source: Source, value: object, *, line: int | None = None) -> Row:
    """One row from an object or a bare text."""
    if isinstance(value, dict):
        return value
    if isinstance(value, str | None):
        return {"text": value}
    raise source.error(f"has {listed([shown(value)])} where an object should be.", line=line)


def keys(records: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def mapping(pairs: list[tuple[str, object]]) -> Row:
    """Parsers keep only the last value of a repeated key, which would lose rows unseen."""
    if len(found := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"has the key {key!r} twice in one entry. Keep one, or split the entry")
    return found


def _from_mapping(source: Source, document: dict[str, Any]) -> Rows:
    if any(isinstance(document.get(name), str) for name in source.text or ["text"]):
        return to_rows(source, [document])
    if (pairs := bots.examples(source, document)) is not None:
        return labelled(pairs)
    if _is_frame(source, document):
        return to_rows(source, _transposed(document))
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [key for key, value in lists.items() if value and isinstance(value[0], dict | list)]
    if len(tables) > 1:
        raise source.error(f"has several lists of rows: {listed(tables)}. Keep one in a file.")
    if tables:
        source.note(f"Read the list {tables[0]!r}.")
        return to_rows(source, lists[tables[0]])
    if lists and len(lists) == len(document):
        source.note("Read each key as the label of the texts in its list.")
        return labelled((text, label) for label, texts in lists.items() for text in texts)
    return to_rows(source, [document])


def _is_frame(source: Source, document: dict[str, Any]) -> bool:
    """Whether it holds columns, as data frames write them. One class may be called "question"."""
    if not all(isinstance(value, list | dict) for value in document.values()):
        return False
    names = list(document)
    return (
        not set(source.text).isdisjoint(names)
        or any(rank(name, TEXT_NAMES) == 0 for name in names)
        or (has_name(names, TEXT_NAMES) and has_name(names, LABEL_NAMES))
    ) and len({len(value) for value in document.values()}) == 1


def _transposed(frame: dict[str, Any]) -> list[Row]:
    rows: dict[str, Row] = {}
    for column, cells in frame.items():
        for index, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(str(index), {})[column] = cell
    return list(rows.values())
