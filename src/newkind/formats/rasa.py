"""Write examples as Rasa NLU data."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from newkind.errors import InputError
from newkind.formats.bots import ENTITY
from newkind.formats.rows import CannotHoldError, Row, Target, Write, listed, shown


@dataclass
class Leftovers:
    """What a Rasa file holds that a model does not, so that an export over it loses none."""

    marked: dict[str, str] = field(default_factory=dict)
    """Examples with their entity markup, by their words alone."""
    entries: list[str] = field(default_factory=list)
    """Synonyms, regular expressions and lookup tables, as they are written."""


@contextmanager
def write(target: Target) -> Iterator[Write]:
    if target.columns != ["text", "label"]:
        raise CannotHoldError("Rasa YAML holds examples, not a table")
    intents: dict[str, list[str]] = defaultdict(list)

    def put(rows: list[Row]) -> None:
        for row in rows:
            intents[shown(row["label"])].append(shown(row["text"]))

    yield put
    if nested := [intent for intent in intents if intent.count("/") > 1]:
        raise CannotHoldError(f"Rasa allows one slash in a name, unlike {listed(nested, most=3)}")
    old = _leftovers(target.path)
    lines = [*_lines(intents, old.marked), *old.entries]
    target.file.write("".join(f"{line}\n" for line in lines).encode())
    if old.marked or old.entries:
        target.notes.append("Kept the old file's entity markup, synonyms, regexes and lookups.")


def _lines(intents: dict[str, list[str]], marked: dict[str, str]) -> Iterator[str]:
    yield 'version: "3.1"'
    yield "nlu:"
    for intent, texts in intents.items():
        yield f"- intent: {_quoted(intent)}"
        if all(map(_is_plain, texts)):
            yield "  examples: |"
            yield from (f"    - {marked.get(text, text)}" for text in texts)
            continue
        yield "  examples:"
        for text in texts:
            yield f"  - text: {_quoted(marked.get(text, text) if _is_plain(text) else text)}"
            if not _is_plain(text):
                yield "    metadata: {verbatim: true}"


def _is_plain(text: str) -> bool:
    """Rasa has no escape for a line break, outer spaces or what looks like entity markup."""
    return text.isprintable() and text == text.strip() and not ENTITY.search(text)


def _quoted(text: str) -> str:
    # A JSON string is a YAML string, once the characters that YAML forbids are escaped too.
    forbidden = r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub(forbidden, lambda found: f"\\u{ord(found[0]):04x}", escaped)


def _leftovers(path: Path | None) -> Leftovers:
    import yaml

    found = Leftovers()
    try:
        text = path.read_text("utf-8-sig") if path and path.is_file() else ""
        document = _fields(yaml.compose(text, yaml.BaseLoader))
    except (UnicodeError, yaml.YAMLError, RecursionError):
        return found
    if not isinstance(document.get("nlu"), yaml.SequenceNode):
        return found
    unkept = document.keys() - {"version", "nlu"}
    for entry in document["nlu"].value:
        fields = _fields(entry)
        if "intent" not in fields:
            start, end = entry.start_mark, entry.end_mark
            written = textwrap.dedent(" " * start.column + text[start.index : end.index].rstrip())
            found.entries.append("- " + textwrap.indent(written, "  ").lstrip())
            continue
        unkept |= fields.keys() - {"intent", "examples"}
        listing = getattr(fields.get("examples"), "value", "")
        if isinstance(listing, str):
            examples = [line.strip().removeprefix("-") for line in listing.split("\n")]
        else:
            examples = []
            for node in listing:
                example = _fields(node) or {"text": node}
                if notes := _fields(example.get("metadata")):
                    unkept |= {"metadata"} if notes.keys() != {"verbatim"} else set()
                elif "text" in example:
                    examples.append(str(example["text"].value))
        for marked in filter(ENTITY.search, map(str.strip, examples)):
            found.marked.setdefault(ENTITY.sub(r"\1", marked).strip(), marked)
    if path and unkept:
        raise InputError(
            path, f": writing over it would lose its {', '.join(sorted(unkept))}. Name a new file."
        )
    return found


def _fields(node: Any) -> dict[str, Any]:
    is_mapping = getattr(node, "id", None) == "mapping"
    return {str(key.value): value for key, value in node.value} if is_mapping else {}
