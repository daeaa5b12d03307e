"""Read what a Rasa button sends: /intent, or /intent@0.9{"entity": "value"}."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pydantic_core import from_json

from newkind.errors import InputError
from newkind.server.entities import Entity

MOST_ENTITIES = 1000

_PAYLOAD = re.compile(r"/([^{@]+)(?:@(\d+\.?\d*|\.\d+))?\s*(\{.+\})?", re.DOTALL)


@dataclass(frozen=True)
class Payload:
    name: str
    confidence: float
    entities: list[Entity]

    @property
    def is_doubtful(self) -> bool:
        """Rasa asks its domain whether "/var is full" names an intent. Here the classes tell."""
        return not self.entities and (len(self.name.split()) > 1 or self.name.count("/") > 1)


def payload(text: str) -> Payload | None:
    """As in Rasa, entities that are not valid JSON are passed over, and a list is several."""
    if not (found := _PAYLOAD.match(text.strip())) or not found[1].strip():
        return None
    given = {}
    with suppress(ValueError):
        given = from_json(found[3] or "{}", allow_inf_nan=False)
    place = {"start": found.start(3), "end": found.end(3)}
    pairs = [
        (entity, value)
        for entity, values in given.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    if len(pairs) > MOST_ENTITIES:
        raise InputError(f"a payload has more than the limit of {MOST_ENTITIES:,} entities")
    entities = [Entity(entity=entity, value=value, **place) for entity, value in pairs]
    return Payload(found[1].strip(), min(float(found[2] or 1), 1), entities)
