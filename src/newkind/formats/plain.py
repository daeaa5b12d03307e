"""Text with no telling suffix: plain lines, fastText lines, or a table under another name."""

import re

from newkind.errors import Option
from newkind.formats import delimited, header, jsons
from newkind.formats.columns import TEXT_NAMES, same_name
from newkind.formats.rows import Rows, labelled
from newkind.formats.source import Source

# With the literal first, the search skips ahead to it and does not try every place.
FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"[^"]*"\s*[,\]]')


def read(source: Source) -> Rows:
    first = next((line for line in source.head if not _is_comment(line)), "")
    if JSON_START.match("".join(source.head[:5])):
        return jsons.read(source)
    if FASTTEXT_LABEL.search(first):
        return labelled(_fasttext(line) for line in source.lines() if not _is_comment(line))
    if source.needs_labels or source.text or first.strip() == "text":
        return delimited.read(source)
    layout = delimited.layout(source)
    has_fields = any(same_name(name, field) for name in layout.names for field in source.fields)
    if has_fields or header.has_name(header.unspaced(layout.names), TEXT_NAMES):
        return delimited.read(source)
    if layout.share > 0.9 and len(source.head) > 2:
        source.note("Read each line as one text. If it is a table, pass ", Option("text"), ".")
    return Rows(["text"], ({"text": line.rstrip("\r\n")} for line in source.lines()), named=False)


def _is_comment(line: str) -> bool:
    """A text may start with a hashtag, when its label comes last."""
    bare = line.strip()
    return not bare or (bare[0] == "#" and not bare.split()[-1].startswith("__label__"))


def _fasttext(line: str) -> tuple[str, object]:
    labels = FASTTEXT_LABEL.findall(line)
    return FASTTEXT_LABEL.sub("", line).strip(), labels[0] if len(labels) == 1 else labels or ""
