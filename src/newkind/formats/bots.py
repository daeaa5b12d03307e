"""The examples in a chatbot's training data: Rasa, Dialogflow, Watson Assistant and LUIS."""

import re
from collections.abc import Iterator
from typing import Any

from newkind.formats.rows import NONE_LABEL
from newkind.formats.source import Source
from newkind.plurals import counted

Pairs = Iterator[tuple[object, object]]

RASA_FALLBACK = "nlu_fallback"

# [words](entity), [words]{...} and [words][{...}, ...]
ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]+\}\s*\])")


def examples(source: Source, document: dict[str, Any]) -> list[tuple[object, object]] | None:
    """Texts with their intents, or None when the document is no bot's."""
    for name, key, pairs in (
        ("Rasa", "nlu", _rasa),
        ("Rasa", "rasa_nlu_data", _rasa_json),
        ("Dialogflow", "userSays", _dialogflow),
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
            yield _rasa_text(example["text"], example.get("metadata")), rasa_label(intent)


def _rasa_text(text: str, metadata: object) -> str:
    if not isinstance(metadata, dict) or "verbatim" not in metadata:
        return ENTITY.sub(r"\1", text).strip()
    return re.sub(r"\] (?= *[(\[{])", "]", text) if "spaced" in metadata else text


def _rasa_json(source: Source, document: dict[str, Any]) -> Pairs:
    for example in document["rasa_nlu_data"]["common_examples"]:
        yield example["text"], rasa_label(example.get("intent"))


def rasa_label(intent: object) -> object:
    return NONE_LABEL if intent == RASA_FALLBACK else intent


def _dialogflow(source: Source, intent: dict[str, Any]) -> Pairs:
    label = NONE_LABEL if intent.get("fallbackIntent") else intent["name"]
    for example in intent["userSays"]:
        yield "".join(part["text"] for part in example["data"]), label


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
