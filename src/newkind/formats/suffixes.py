"""The formats, by suffix. A new format is one module and one line here."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from newkind.formats import delimited, jsons, plain, yamls
from newkind.formats.rows import OpenWriter, Rows
from newkind.formats.source import Source


class Format(NamedTuple):
    read: Callable[[Source], Rows]
    write: OpenWriter | None = None


FORMATS = {
    ".csv": Format(delimited.read, delimited.write),
    ".tsv": Format(delimited.read, partial(delimited.write, separator="\t")),
    ".json": Format(jsons.read),
    ".jsonl": Format(jsons.read, jsons.write_lines),
    ".ndjson": Format(jsons.read, jsons.write_lines),
    ".yml": Format(yamls.read, yamls.write_rasa),
    ".yaml": Format(yamls.read, yamls.write_rasa),
}
ANY_TEXT = Format(plain.read)
