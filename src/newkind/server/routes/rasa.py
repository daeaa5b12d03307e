"""Reply in the place of Rasa's NLU server."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from newkind.formats import RASA_FALLBACK
from newkind.items import checking
from newkind.server.access import bearer
from newkind.server.bodies import parsed
from newkind.server.entities import Entity
from newkind.server.payloads import Payload, payload
from newkind.server.replies import naming
from newkind.server.service import Served, Service

RANKED = 10

router = APIRouter(tags=["Standing in"])


class Message(BaseModel):
    text: str
    message_id: str | int | float | None = Field(None, description="Rasa sends the sender's id.")
    token: str | None = None


class Intent(BaseModel):
    name: str
    confidence: float


class Choice(BaseModel):
    intent_response_key: str = Field(examples=["faq/hours"])
    confidence: float


class Chosen(Choice):
    utter_action: str = Field(examples=["utter_faq/hours"])


class Selection(BaseModel):
    response: Chosen
    ranking: list[Choice]

    @classmethod
    def among(cls, ranking: Sequence[tuple[str, float]]) -> "Selection":
        choices = [Choice(intent_response_key=key, confidence=chance) for key, chance in ranking]
        action = f"utter_{choices[0].intent_response_key}"
        return cls(response=Chosen(**dict(choices[0]), utter_action=action), ranking=choices)


class Parsed(BaseModel):
    text: str
    intent: Intent
    entities: list[Entity]
    intent_ranking: list[Intent]
    response_selector: dict[str, Selection | list[str]] = Field(
        description="For each retrieval intent, and their names as `all_retrieval_intents`."
    )

    @classmethod
    def of(
        cls, text: str, ranking: Sequence[tuple[str, float]], entities: list[Entity]
    ) -> "Parsed":
        """A class faq/hours is a response of the intent faq, which ranks as its best one does."""
        chances: dict[str, float] = {}
        responses = defaultdict(list)
        for name, chance in ranking:
            parts = name.split("/")
            if is_response := len(parts) == 2 and all(parts):
                responses[parts[0]].append((name, chance))
            chances.setdefault(parts[0] if is_response else name, chance)
        intents = [Intent(name=one, confidence=chances[one]) for one in islice(chances, RANKED)]
        selections = {one: Selection.among(some[:RANKED]) for one, some in responses.items()}
        return cls(
            text=text,
            intent=intents[0],
            entities=entities,
            intent_ranking=intents,
            response_selector={**selections, "all_retrieval_intents": list(selections)},
        )


_MESSAGE = {"content": {"application/json": {"schema": Message.model_json_schema()}}}


@router.post("/model/parse", openapi_extra={"requestBody": _MESSAGE | {"required": True}})
async def rasa(
    request: Request, reply: Response, service: Served, token: str | None = None
) -> Parsed:
    """Rasa's NLU server. Unknown is the intent `nlu_fallback`. A button's payload is not pooled."""
    message = parsed(Message, await request.body())  # Rasa takes JSON under any content type
    service.tokens.check(bearer(request.headers) or message.token or token, "predict")
    text = message.text
    checking.as_items([text])  # before it is parsed or passed on
    if button := await _button(service, text):
        return Parsed.of(text, [(button.name, button.confidence)], button.entities)
    predicted, entities = await asyncio.gather(
        service.batcher.predict([text], [message.message_id]), _entities(service, text)
    )
    reply.headers.update(naming(predicted.revision))
    [prediction] = predicted.predictions
    ranking = [(str(label), chance) for label, chance in prediction.ranking]
    # Unknown has no chance of its own. It gets 1, so that sorting by confidence keeps it first.
    unknown = [(RASA_FALLBACK, 1.0)] if prediction.label is None else []
    return Parsed.of(text, unknown + ranking, entities)


async def _button(service: Service, text: str) -> Payload | None:
    found = payload(text)
    if found and found.is_doubtful:
        classes = await asyncio.to_thread(lambda: service.model.classes)
        return found if found.name in classes else None
    return found


async def _entities(service: Service, text: str) -> list[Entity]:
    if not service.entity_server or not text.strip():
        return []
    entities = await service.entity_server.entities(text)
    service.metrics.without_entities.inc(entities is None)
    return entities or []
