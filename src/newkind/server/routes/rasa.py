"""Reply in the place of Rasa's NLU server."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from newkind.server.access import bearer
from newkind.server.bodies import parsed
from newkind.server.replies import naming
from newkind.server.service import Served

RANKED = 10

router = APIRouter(tags=["Standing in"])


class Message(BaseModel):
    text: str
    message_id: str | None = None
    token: str | None = None


class Intent(BaseModel):
    name: str
    confidence: float


class Parsed(BaseModel):
    text: str
    intent: Intent
    entities: list[Any]
    intent_ranking: list[Intent]


_MESSAGE = {"content": {"application/json": {"schema": Message.model_json_schema()}}}


@router.post("/model/parse", openapi_extra={"requestBody": _MESSAGE | {"required": True}})
async def rasa(
    request: Request, reply: Response, service: Served, token: str | None = None
) -> Parsed:
    """Rasa's NLU server. Unknown is the intent `nlu_fallback`."""
    message = parsed(Message, await request.body())  # Rasa takes JSON under any content type
    service.tokens.check(bearer(request.headers) or message.token or token, "predict")
    predicted = await service.batcher.predict([message.text], [message.message_id])
    reply.headers.update(naming(predicted.revision))
    [prediction] = predicted.predictions
    ranking = [Intent(name=str(name), confidence=chance) for name, chance in prediction.top(RANKED)]
    if prediction.label is None:
        ranking = [Intent(name="nlu_fallback", confidence=1), *ranking][:RANKED]
    return Parsed(text=message.text, intent=ranking[0], entities=[], intent_ranking=ranking)
