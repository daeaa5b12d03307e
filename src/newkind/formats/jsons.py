"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice

from newkind.formats import documents
from newkind.formats.documents import MAX_DEPTH, TOO_DEEP
from newkind.formats.rows import SAMPLE_ROWS, Row, Rows, Target, Write, shown
from newkind.formats.source import Source

MAX_DOCUMENT_LINE = 1 << 30  # a whole document is often one line


def read(source: Source) -> Rows:
    """Either suffix is used for either layout, so the first lines decide."""
    if source.suffix == ".json":
        source.max_line = MAX_DOCUMENT_LINE
    first = [line.strip() for line in source.head if line.strip()][:2]
    if not first:
        return Rows([], iter(()))
    if (len(first) > 1 or source.suffix == ".jsonl") and re.fullmatch(r'\{.*\}|".*"', first[0]):
        return _read_lines(source)
    return documents.to_rows(source, load(source))


def load(source: Source) -> object:
    return _parse(source, "".join(source.lines()), 1)


def _read_lines(source: Source) -> Rows:
    stream = _records(source)
    first = list(islice(stream, None if source.needs_labels else SAMPLE_ROWS))
    # Any line may bring a new key. A file can be read twice to find them all; a pipe cannot.
    again = not source.needs_labels and source.path and source.path.is_file()
    keys = documents.keys(_records(replace(source, notes=[])) if again else first)
    return Rows(keys, chain(first, stream), typed=True)


def _records(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace():
            # Joining files leaves their byte-order marks in the middle.
            value = _parse(source, line.strip().lstrip("\ufeff"), number)
            yield documents.record(source, value, line=number)


def _parse(source: Source, text: str, line: int) -> object:
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        raise source.error(cause, line=line + error.lineno - 1) from error
    except ValueError as error:
        raise source.error(f"{error}.", line=line if "\n" not in text else None) from error
    except RecursionError as error:
        raise source.error(TOO_DEEP, line=line) from error
    if text.count("{") + text.count("[") > MAX_DEPTH and _too_deep(value):
        raise source.error(TOO_DEEP, line=line)
    return value


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [child for each in level for child in _children(each)]
    return any(isinstance(each, dict | list) for each in level)


def _children(value: object) -> Iterable[object]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


_DECODER = json.JSONDecoder(object_pairs_hook=documents.mapping, strict=False)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=shown)


@contextmanager
def write_lines(target: Target) -> Iterator[Write]:
    empty: Row = dict.fromkeys(target.columns)

    def put(rows: list[Row]) -> None:
        # JSON has no NaN, which is how data frames write a missing number.
        cleaned = ({key: v if v == v else None for key, v in row.items()} for row in rows)
        text = "".join(f"{_ENCODER.encode(empty | row)}\n" for row in cleaned)
        # Half of a surrogate pair has no UTF-8, and this writes it as JSON's own escape.
        target.file.write(text.encode(errors="backslashreplace"))

    yield put
