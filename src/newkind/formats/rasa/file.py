"""Change the intents of one Rasa file, and leave every other character of it as it is."""

import io
import re
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from newkind.errors import InputError
from newkind.formats import bots, yamls
from newkind.formats.rasa.entries import START, Entry, Example, name
from newkind.formats.source import Source

OTHER_PARTS = {"intents", "pipeline", "policies", "responses", "rules", "stories"}
BOM = "\ufeff"


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class File:
    """`entries` may be changed and added to. One that is left with no example is taken out."""

    def __init__(self, path: Path, content: bytes, documents: list[dict[str, Any]]) -> None:
        import yaml

        source = _source(path, content)
        whole = "".join(source.lines())
        self.path, self._documents = path, documents
        self._start = BOM * content.startswith(BOM.encode())
        self._line_end = "\r\n" if "\r\n" in whole else "\n"
        self._text = whole.replace("\r\n", "\n")
        roots = map(_fields, yaml.compose_all(self._text, yaml.BaseLoader))
        self._sections = [root["nlu"] for root in roots if "nlu" in root]
        nodes = [node for _, section in self._sections for node in section.value]
        loaded = [entry for document in documents for entry in document.get("nlu") or ()]
        self._nodes = [node for node in nodes if "intent" in _fields(node)]
        self.entries = []
        for node, entry in zip(nodes, loaded, strict=True):
            pairs = bots.examples(source, {"nlu": [entry]}) or []
            if "intent" in entry:
                self.entries.append(self._entry(node, entry, [str(text) for text, _ in pairs]))
        self._found = deepcopy(self.entries)

    @classmethod
    def at(cls, path: Path, *, named: bool) -> "File | None":
        """None where there is no NLU data. A named file must then hold no other part of a bot."""
        with ExitStack() as closing:
            content = Source(path, closing).file.read() if path.is_file() else b""
        documents = _load(path, content)
        keys = {key for document in documents for key in document}
        if "nlu" in keys:
            return cls(path, content, documents)
        if named and (parts := ", ".join(sorted(keys & OTHER_PARTS))):
            raise InputError(path, f": writing over it would lose its {parts}. Name another file.")
        return None

    @classmethod
    def empty(cls, path: Path) -> "File":
        content = f"{START} []\n".encode()
        return cls(path, content, _load(path, content))

    @property
    def changed(self) -> bool:
        return self.entries != self._found

    def content(self) -> bytes:
        """It is read back, since YAML has more ways of saying a thing than are edited here."""
        pieces, done = [self._start], 0
        for start, end, text in sorted(self._splices()):
            pieces += [self._text[done:start], text]
            done = end
        content = "".join([*pieces, self._text[done:]]).replace("\n", self._line_end).encode()
        refusal = InputError(
            self.path,
            ": its intents cannot be changed in place. Write them one under another, with no "
            "braces or aliases, or export to a file outside the bot.",
        )
        try:
            back = File(self.path, content, _load(self.path, content))
        except InputError as error:
            raise refusal from error
        if back._meaning() != self._meaning():
            raise refusal
        return content

    def _meaning(self) -> object:
        examples = [(e.label, one.text, one.marked) for e in self.entries for one in e.examples]
        rest = [
            document | {"nlu": [one for one in document.get("nlu") or () if "intent" not in one]}
            for document in self._documents
        ]
        return sorted(examples), rest

    def _entry(self, node: Any, loaded: dict[str, Any], texts: list[str]) -> Entry:
        key, listing = _fields(node)["examples"]
        entry = Entry(str(bots.rasa_label(loaded["intent"])), as_list=listing.id == "sequence")
        first, _, body = self._text[key.start_mark.index : self._line(listing)].partition("\n")
        margin = re.search(r"^( *)-", body, re.MULTILINE)
        if margin and (entry.as_list or listing.style == "|"):
            entry.header, entry.indent = first, len(margin[1]) - key.start_mark.column
        unplaced = iter(texts)
        if not entry.as_list:
            for line in map(str.strip, listing.value.rstrip().split("\n") if texts else ()):
                is_example = line.startswith("-")
                entry.lines.append(
                    Example(next(unplaced), line[1:].strip()) if is_example else line
                )
            return entry
        done = key.end_mark.index
        for item, given, text in zip(listing.value, loaded["examples"], texts, strict=True):
            between = self._text[done : item.start_mark.index].split("\n")[1:-1]
            entry.lines += [line.strip() for line in between if line.strip() != "-"]
            done = self._end(item) if listing.flow_style else self._line(item)
            mapping = self._text[item.start_mark.index : done]
            mapping = mapping.replace("\n" + " " * item.start_mark.column, "\n")
            given = given if isinstance(given, dict) else {"text": given}
            entry.lines.append(Example(text, given["text"].strip(), len(given) > 1, mapping))
        return entry

    def _splices(self) -> list[Splice]:
        splices, gone = [], []
        for node, found, entry in zip(self._nodes, self._found, self.entries, strict=False):
            (_, intent), (key, listing) = (_fields(node)[one] for one in ("intent", "examples"))
            if found.examples and not entry.examples:
                line_break = self._text.rfind("\n", 0, self._dash(node))
                splices.append(Splice(line_break, self._line(node), ""))
                gone.append(node)
                continue
            if entry.label != found.label:
                splices.append(
                    Splice(intent.start_mark.index, self._end(intent), name(entry.label))
                )
            if entry.lines != found.lines:
                written = entry.listing(key.start_mark.column)
                splices.append(Splice(key.start_mark.index, self._line(listing), written))
        added = self.entries[len(self._found) :]
        for key, section in self._sections:
            if added and section.value:
                intents = [node for node in section.value if "intent" in _fields(node)]
                last = (intents or section.value)[-1]
                dash, end = self._dash(last), self._line(last)
                column = dash - self._text.rfind("\n", 0, dash) - 1
                splices.append(Splice(end, end, "".join(one.written(column) for one in added)))
            elif added:
                written = "".join(one.written() for one in added)
                splices.append(Splice(key.end_mark.index, self._end(section), f":{written}"))
            elif section.value and all(node in gone for node in section.value):
                splices.append(Splice(key.start_mark.index, key.end_mark.index + 1, "nlu: []"))
            added = []
        return splices

    def _dash(self, node: Any) -> int:
        return self._text.rfind("-", 0, node.start_mark.index)

    def _end(self, node: Any) -> int:
        """After its last character. The parser's own mark takes in the comments that follow."""
        while node.id != "scalar" and not node.flow_style:
            node = node.value[-1][1] if node.id == "mapping" else node.value[-1]
        end: int = node.end_mark.index
        while self._text[end - 1].isspace():
            end -= 1
        return end

    def _line(self, node: Any) -> int:
        """The end of its last line."""
        found = self._text.find("\n", self._end(node))
        return len(self._text) if found < 0 else found


def _source(path: Path, content: bytes) -> Source:
    source = Source(path, ExitStack())
    source.file = io.BytesIO(content)
    return source


def _load(path: Path, content: bytes) -> list[dict[str, Any]]:
    source = _source(path, content)
    documents = [one for one in yamls.load(source) if isinstance(one, dict)]
    for document in documents:
        if "nlu" in document:
            bots.examples(source, document)  # refuses a wrong layout
    return documents


def _fields(node: Any) -> dict[str, tuple[Any, Any]]:
    pairs = node.value if node.id == "mapping" else ()
    return {str(key.value): (key, value) for key, value in pairs}
