"""The examples in a chatbot's training data: Rasa NLU, Watson Assistant and LUIS."""

import re
from collections.abc import Iterator
from typing import Any

from newkind.formats.rows import NONE_LABEL
from newkind.formats.source import Source
from newkind.plurals import counted

Pairs = Iterator[tuple[object, object]]

# [words](entity), [words]{...} and [words][{...}, ...]
ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]+\}\s*\])")


def examples(source: Source, document: dict[str, Any]) -> list[tuple[object, object]] | None:
    """Texts with their intents, or None when the document is no bot's."""
    for name, key, pairs in (
        ("Rasa", "nlu", _rasa),
        ("LUIS", "luis_schema_version", _luis),
        ("Watson", "intents", _watson),
    ):
        if key in document:
            try:
                return list(pairs(source, document))
            except (KeyError, TypeError, AttributeError) as error:
                cause = f"an entry has no {error}" if isinstance(error, KeyError) else "its layout"
                raise source.error(
                    f"is not valid {name} data ({cause}). Each intent needs its examples' texts."
                ) from error
    return None


def _rasa(source: Source, document: dict[str, Any]) -> Pairs:
    for entry in document["nlu"] or ():
        if "intent" not in entry and entry.keys() & {"synonym", "regex", "lookup"}:
            continue
        intent, listing = entry["intent"], entry["examples"]
        for example in listing if type(listing) is list else _rasa_block(source, intent, listing):
            if isinstance(example, str):
                example = {"text": example}
            verbatim = isinstance(notes := example.get("metadata"), dict) and "verbatim" in notes
            text = example["text"]
            yield text if verbatim else ENTITY.sub(r"\1", text).strip(), intent


def _rasa_block(source: Source, intent: object, block: str) -> Iterator[str]:
    for line in filter(None, map(str.strip, block.split("\n"))):
        if line.startswith("-"):
            yield line[1:]
        elif not line.startswith("#"):
            raise source.error(
                f"the example {line[:60]!r} of {intent!r} does not start with '- '. Add the dash."
            )


def _luis(source: Source, document: dict[str, Any]) -> Pairs:
    if patterns := document.get("patterns"):
        source.note(f"Skipped {counted(len(patterns), 'pattern')}: they are not texts.")
    for utterance in document["utterances"]:
        intent = utterance["intent"]
        yield utterance["text"], NONE_LABEL if intent == "None" else intent


def _watson(source: Source, document: dict[str, Any]) -> Pairs:
    for intent in document["intents"]:
        for example in intent["examples"]:
            yield example if isinstance(example, str) else example["text"], intent["intent"]
    for example in document.get("counterexamples") or ():
        yield example["text"], NONE_LABEL
