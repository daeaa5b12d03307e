"""Predict and explain."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from newkind.model import Predicted
from newkind.server import bodies, replies
from newkind.server.service import Changing, Served, service_of

router = APIRouter(prefix="/v1", tags=["Predicting"])


@router.post("/predict", response_model=replies.Predictions)
async def predict(body: bodies.Predict, request: Request) -> Response:
    """Label each item, or say that it is unknown. Unknown items are pooled before the reply."""
    batcher = (await service_of(request)).batcher
    return _reply(await batcher.predict(body.items, body.ids, body.times, collect=body.collect))


@router.post("/collect", response_model=replies.Predictions)
def collect(body: bodies.Items, changing: Changing) -> Response:
    """Predict, and reply once the items are in the pool. Works under `--no-collect` too."""
    with changing as model:
        model.pool.add(predicted := model.answer(body.items, ids=body.ids, times=body.times))
    return _reply(predicted)


@router.post("/explain", response_model=replies.Explanation)
def explain(body: bodies.Explain, service: Served) -> dict[str, Any]:
    """The words and the examples behind a prediction. Nothing is pooled."""
    return service.model.explain(body.item).as_json()


def _reply(predicted: Predicted) -> Response:
    predictions = [one.as_json() for one in predicted.predictions]
    body = to_json({"predictions": predictions, "revision": predicted.revision})
    return Response(body, headers=replies.naming(predicted.revision), media_type="application/json")
