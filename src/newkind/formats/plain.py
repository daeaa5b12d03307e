"""Text with no telling suffix: plain lines, fastText lines, or a table under another name."""

import re
from collections.abc import Iterator

from newkind.formats import delimited, jsons
from newkind.formats.rows import Rows, labelled
from newkind.formats.source import Source

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"')


def read(source: Source) -> Rows:
    first = next((line for line in source.head if line.strip() and line[0] != "#"), "")
    if JSON_START.match("".join(source.head[:5])):
        return jsons.read(source)
    if FASTTEXT_LABEL.search(first):
        return labelled(_fasttext(source))
    _, headed, _ = delimited.layout(source)
    if headed or source.needs_labels or source.text is not None:
        return delimited.read(source)
    return Rows(["text"], ({"text": line.rstrip("\r\n")} for line in source.lines()))


def _fasttext(source: Source) -> Iterator[tuple[str, object]]:
    for line in source.lines():
        if not line.isspace() and not line.lstrip().startswith("#"):
            labels = FASTTEXT_LABEL.findall(line)
            yield FASTTEXT_LABEL.sub("", line).strip(), labels[0] if len(labels) == 1 else labels
