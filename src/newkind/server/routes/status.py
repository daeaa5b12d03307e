"""Tell people and monitors how the server is doing."""

import asyncio
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from newkind.errors import worded
from newkind.results import finite
from newkind.server import replies
from newkind.server.collector import LOCKED, PATIENCE
from newkind.server.refusals import for_http
from newkind.server.service import Served

router = APIRouter(tags=["Watching"])


# These two keep off FastAPI's threads, which may all be waiting for a writer.
@router.get("/health")
async def health(service: Served) -> dict[str, str]:
    """200 while the model can be read and items can be stored, or else 503. Needs no token."""
    if trouble := service.collector.trouble():
        raise HTTPException(503, f"items cannot be stored: {worded(trouble, for_http)}")
    try:
        await asyncio.wait_for(asyncio.to_thread(lambda: service.model.revision), PATIENCE)
    except TimeoutError:
        raise HTTPException(503, LOCKED) from None
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Served) -> Response:
    """Prometheus metrics."""
    return Response(await asyncio.to_thread(service.metrics.text), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/status")
def status(service: Served) -> replies.Status:
    """The model's settings and counts. `revision` differs after every change."""
    model = service.flushed()
    return replies.Status(
        name=service.name,
        revision=model.revision,
        encoder=model.encoder,
        kind=model.kind,
        fields=model.fields,
        multi_label=model.multi_label,
        method=model.method,
        settings=model.settings,
        memory=model.memory,
        keep_examples=model.keep_examples,
        relearns=model.relearns,
        threshold=finite(model.threshold),
        reject_share=model.reject_share,
        classes=len(model.classes),
        pooled=len(model.pool),
        unknown=model.pool.count(unknown=True),
        proposals=len(model.proposals),
        checks=len(model.checks),
        promise=model.promise,
        collecting=service.collects,
        discovering=service.discovering.locked(),
    )


@router.get("/v1/drift")
def drift(service: Served) -> dict[str, Any]:
    """What moved since last week and what to do next, in figures and as `lines` for a person."""
    found = service.flushed().status()
    said = {"advice": found.advice, "lines": found.lines}
    return asdict(found) | {key: [worded(one, for_http) for one in said[key]] for key in said}
