"""What a Rasa file holds that a model does not, so that an export over it loses none of it."""

import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from newkind.errors import InputError
from newkind.formats.bots import ENTITY


@dataclass
class Leftovers:
    marked: dict[str, str] = field(default_factory=dict)
    """Examples with their entity markup, by their words alone."""
    entries: list[str] = field(default_factory=list)
    """Synonyms, regular expressions and lookup tables, as they are written."""


def leftovers(path: Path | None) -> Leftovers:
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
    if unkept:
        raise InputError(
            f"{path}: writing over it would lose its {', '.join(sorted(unkept))}. Name a new file."
        )
    return found


def _fields(node: Any) -> dict[str, Any]:
    is_mapping = getattr(node, "id", None) == "mapping"
    return {str(key.value): value for key, value in node.value} if is_mapping else {}
