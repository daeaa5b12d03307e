"""From a parsed JSON or YAML document to rows: records, columns, classes or a bot's export."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from newkind.formats import bots
from newkind.formats.columns import TEXT_NAMES, rank
from newkind.formats.rows import Row, Rows, labelled, listed
from newkind.formats.source import Source

MAX_DEPTH = 100
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."


def to_rows(source: Source, document: object) -> Rows:
    if isinstance(document, list):
        records = [record(source, value) for value in document]
        return Rows(keys(records), iter(records), typed=True)
    if not isinstance(document, dict):
        return to_rows(source, [document])
    if (pairs := bots.examples(source, document)) is not None:
        return labelled(pairs)
    texts = [
        value
        for key, value in document.items()
        if key == source.text or rank(key, TEXT_NAMES) is not None
    ]
    if any(isinstance(value, str) for value in texts) and not _tables(document):
        return to_rows(source, [document])
    if len(tables := _tables(document)) > 1:
        raise source.error(f"has several lists of rows: {listed(tables)}. Keep one in a file.")
    if tables:
        source.notes.append(f"Read the list {tables[0]!r}.")
        return to_rows(source, document[tables[0]])
    if all(isinstance(value, list) for value in document.values()) and not _is_frame(document):
        return labelled((text, label) for label, group in document.items() for text in group)
    return to_rows(source, _transposed(document) if _is_frame(document) else [document])


def record(source: Source, value: object, *, line: int | None = None) -> Row:
    """One row from an object, a list of cells or a bare text."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {f"column {place}": cell for place, cell in enumerate(value, 1)}
    if isinstance(value, str | None):
        return {"text": value}
    raise source.error(f"has {value!r} where an object or a text should be.", line=line)


def keys(records: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def mapping(pairs: list[tuple[str, object]]) -> Row:
    """Parsers keep only the last value of a repeated key, which would lose rows unseen."""
    if len(found := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"has the key {key!r} twice in one entry. Keep one, or split the entry")
    return found


def _tables(document: dict[str, Any]) -> list[str]:
    """The keys of lists of records that have texts, as in {"data": [{"text": ...}]}."""
    return [
        key
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if not isinstance(document.get("text"), str)
    ]


def _is_frame(document: dict[str, Any]) -> bool:
    """Whether it holds columns of one length, as data frames write them."""
    if not all(isinstance(value, list | dict) for value in document.values()):
        return False
    lengths = {len(value) for value in document.values()}
    return len(lengths) == 1 and any(rank(key, TEXT_NAMES) == 0 for key in document)


def _transposed(frame: dict[str, Any]) -> list[Row]:
    rows: dict[str, Row] = {}
    for column, cells in frame.items():
        for index, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(str(index), {})[column] = cell
    return list(rows.values())
