"""The formats, by suffix. A new format is one module and one line here."""

import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from newkind.errors import Option
from newkind.formats import (
    archive,
    delimited,
    excel,
    folder,
    jsons,
    mail,
    parquet,
    pictures,
    plain,
    rasa,
    yamls,
)
from newkind.formats.rows import OpenWriter, Rows
from newkind.formats.source import Source


class Format(NamedTuple):
    read: Callable[[Source], Rows]
    write: OpenWriter | None = None


FORMATS = {
    ".csv": Format(delimited.read, delimited.write),
    ".tsv": Format(delimited.read, partial(delimited.write, separator="\t")),
    ".xlsx": Format(excel.read, excel.write),
    ".xlsm": Format(excel.read),
    ".xlsb": Format(excel.read),
    ".xls": Format(excel.read),
    ".ods": Format(excel.read),
    ".parquet": Format(parquet.read, parquet.write),
    ".zip": Format(archive.read),
    ".eml": Format(mail.read_one),
    ".mbox": Format(mail.read_box),
    ".json": Format(jsons.read),
    ".jsonl": Format(jsons.read, jsons.write_lines),
    ".ndjson": Format(jsons.read, jsons.write_lines),
    ".yml": Format(yamls.read, rasa.write),
    ".yaml": Format(yamls.read, rasa.write),
}


def open_rows(source: Source) -> Rows:
    if source.path and os.path.isdir(source.path):  # noqa: PTH112 (Path's own can raise)
        return folder.read(source, source.path, tables=set(FORMATS))
    if source.suffix in pictures.SUFFIXES:
        return pictures.read_one(source)
    read = FORMATS[source.suffix].read if source.suffix in FORMATS else plain.read
    if source.sheet is not None and read is not excel.read:
        source.note("It is not a workbook, so ", Option("sheet"), " does not apply.")
    return read(source)
