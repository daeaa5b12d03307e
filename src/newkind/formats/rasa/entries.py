"""Intents with their examples, as Rasa's YAML spells them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from newkind.formats.bots import RASA_FALLBACK
from newkind.formats.rows import NONE_LABEL, CannotHoldError, Row, Target, Write, listed, shown

START = 'version: "3.1"\nnlu:'
_MARKUP = re.compile(r"\][(\[{]")


@dataclass(slots=True)
class Example:
    text: str
    marked: str
    """With its entity markup."""
    metadata: bool = False
    """Whether it has any. Only the list form has room for it."""
    mapping: str = ""
    """Its lines as they were found in the list form."""

    @classmethod
    def of(cls, text: str) -> "Example":
        """Rasa has no escape for what looks like entity markup, so spaces break that up."""
        if looks_marked := _MARKUP.search(text):
            marked = re.sub(r"\](?= *[(\[{])", "] ", text)
        elif text.isprintable() and text == text.strip() and "\\u" not in text.lower():
            return cls(text, text)
        else:
            marked = text
        metadata = "verbatim: true, spaced: true" if looks_marked else "verbatim: true"
        return cls(text, marked.strip(), True, f"text: {quoted(marked)}\nmetadata: {{{metadata}}}")


@dataclass
class Entry:
    """One `- intent:` of a file. The strings among its lines are comments and blank lines."""

    label: str
    lines: list[Example | str] = field(default_factory=list)
    as_list: bool = False
    header: str = "examples: |"
    indent: int = 2
    """Of the examples, from their key."""

    @property
    def examples(self) -> list[Example]:
        return [line for line in self.lines if isinstance(line, Example)]

    def listing(self, column: int) -> str:
        """The key `examples`, which stands in this column, and its value."""
        as_list = self.as_list or any(
            one.metadata or not one.marked.isprintable() for one in self.examples
        )
        written = ["examples:" if as_list else self.header]
        for line in self.lines:
            if isinstance(line, str):
                written.append(line)
            elif as_list:
                first, *rest = (line.mapping or f"text: {quoted(line.marked)}").split("\n")
                written += [f"- {first}", *(more and f"  {more}" for more in rest)]
            else:
                written.append(f"- {line.marked}")
        margin = " " * (column + self.indent)
        return "\n".join([written[0], *(line and margin + line for line in written[1:])])

    def written(self, column: int = 0) -> str:
        """From the line break before it."""
        margin = "\n" + " " * column
        return f"{margin}- intent: {name(self.label)}{margin}  {self.listing(column + 2)}"


@contextmanager
def write(target: Target) -> Iterator[Write]:
    if target.columns != ["text", "label"]:
        raise CannotHoldError("Rasa YAML holds examples, not a table")
    intents: dict[str, list[Example | str]] = defaultdict(list)

    def put(rows: list[Row]) -> None:
        for row in rows:
            intents[shown(row["label"])].append(Example.of(shown(row["text"])))

    yield put
    check_names(intents)
    entries = "".join(Entry(label, lines).written() for label, lines in intents.items())
    target.file.write(f"{START}{entries or ' []'}\n".encode())


def check_names(labels: Iterable[str]) -> None:
    if nested := [label for label in labels if label.count("/") > 1]:
        raise CannotHoldError(f"Rasa allows one slash in a name, unlike {listed(nested, most=3)}")


def name(label: str) -> str:
    return quoted(RASA_FALLBACK if label == NONE_LABEL else label)


def quoted(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        # Rasa undoes \u before it parses, in a bare line too, and would then meet a control code.
        code = ord(found[0])
        return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"

    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", escape, escaped) + '"'
