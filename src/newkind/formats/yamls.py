"""YAML: Rasa NLU data, or the same layouts as JSON."""

from collections.abc import Iterator
from typing import Any

from newkind.formats import documents
from newkind.formats.documents import MAX_DEPTH, TOO_DEEP
from newkind.formats.rows import Row, Rows
from newkind.formats.source import Source

MAX_ALIASED = 10_000_000  # characters that aliases may repeat, in all


def read(source: Source) -> Rows:
    parts = [documents.to_rows(source, document) for document in load(source)]
    rows = [row for part in parts for row in part.stream]
    return Rows(documents.keys(rows), iter(rows), named=any(part.named for part in parts))


def load(source: Source) -> list[object]:
    """Every document, with every scalar as a string: `no` and `007` are names of intents."""
    import yaml

    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_mapping(self, node: Any, deep: bool = False) -> Row:
            pairs = [(str(key), value) for key, value in self.construct_pairs(node, deep)]
            try:
                return documents.mapping(pairs)
            except ValueError as error:
                raise source.error(f"{error}.", line=node.start_mark.line + 1) from error

    text = "".join(source.lines())
    try:
        _check_size(source, yaml.parse(text, Loader))
        return [document for document in yaml.load_all(text, Loader) if document]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise source.error(f"is not valid YAML: {error.problem}.", line=line) from error
    except yaml.YAMLError as error:
        raise source.error(f"is not valid YAML: {error}.") from error


def _check_size(source: Source, events: Iterator[Any]) -> None:
    """Refuse deep nesting and alias bombs from the parser's events, before anything is built."""
    import yaml

    size = aliased = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            aliased += sizes.get(event.anchor, 0)
        if len(opened) > MAX_DEPTH:
            raise source.error(TOO_DEEP, line=event.start_mark.line + 1)
        if aliased > MAX_ALIASED:
            raise source.error(f"has aliases that repeat over {MAX_ALIASED:,} characters.")
