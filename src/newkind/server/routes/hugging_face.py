"""Reply in the place of Hugging Face's classification."""

import asyncio
import base64
from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from newkind.errors import InputError
from newkind.items.pictures import PictureFile
from newkind.results import RANKED_IN_JSON, Prediction
from newkind.server.bodies import Texts, parsed
from newkind.server.replies import naming
from newkind.server.service import Served, Service

UNKNOWN = "(unknown)"
MOST_SCORES = 100_000

router = APIRouter(tags=["Standing in"])


class Parameters(BaseModel):
    top_k: int | None = Field(None, ge=1)


class Inputs(BaseModel):
    inputs: str | Texts
    parameters: Parameters | None = None


class Scored(BaseModel):
    label: str
    score: float


_FIELDS = {
    "inputs": Inputs.model_json_schema()["properties"]["inputs"],
    "parameters": Parameters.model_json_schema(),
}
_INPUTS = {
    "content": {
        "application/json": {
            "schema": {"type": "object", "properties": _FIELDS, "required": ["inputs"]}
        },
        "image/*": {"schema": {"type": "string", "format": "binary"}},
    }
}


@router.post("/", openapi_extra={"requestBody": _INPUTS | {"required": True}})
async def hugging_face(
    request: Request, reply: Response, service: Served
) -> list[list[Scored]] | list[Scored]:
    """Hugging Face's text or image classification. Unknown is the label `(unknown)`."""
    content = await request.body()
    holds_pictures = await asyncio.to_thread(lambda: service.model.kind == "picture")
    declared = request.headers.get("content-type", "").lower()
    if "json" not in declared:
        if not holds_pictures and not declared.startswith("image/"):
            raise RequestValidationError([], body=content)
        return (await _scored(service, reply, [PictureFile(content)], RANKED_IN_JSON))[0]

    body = parsed(Inputs, content)
    count = (body.parameters.top_k if body.parameters else None) or RANKED_IN_JSON
    items = [body.inputs] if isinstance(body.inputs, str) else body.inputs
    if count * len(items) > MOST_SCORES and len(items) > 1:
        raise InputError(f"inputs times top_k is over the limit of {MOST_SCORES:,}")
    if not holds_pictures:
        return await _scored(service, reply, items, count)
    scored = await _scored(service, reply, list(map(_picture, items)), count)
    return scored[0] if isinstance(body.inputs, str) else scored


def _picture(text: str) -> PictureFile:
    try:
        return PictureFile(base64.b64decode("".join(text.split()), validate=True))
    except ValueError:
        raise InputError("this model is for pictures: send a file, in Base64 or raw") from None


async def _scored(
    service: Service, reply: Response, items: Sequence[str | bytes], count: int
) -> list[list[Scored]]:
    predicted = await service.batcher.predict(items)
    reply.headers.update(naming(predicted.revision))
    return [
        [Scored(label=label, score=score) for label, score in _ranked(one, count)]
        for one in predicted.predictions
    ]


def _ranked(prediction: Prediction, count: int) -> list[tuple[str, float]]:
    """Unknown has no chance of its own. It gets 1, so that sorting by score keeps it first."""
    ranking = [(str(label), chance) for label, chance in prediction.top(count)]
    return ranking if prediction.label is not None else [(UNKNOWN, 1.0), *ranking][:count]
