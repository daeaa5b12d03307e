"""Put the routes, the page and the gate together."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from newkind.model import Model
from newkind.server.access import Tokens
from newkind.server.entities import EntityServer
from newkind.server.gate import Gate
from newkind.server.refusals import handle_failures
from newkind.server.replies import Refusal
from newkind.server.routes import (
    classes,
    evaluate,
    files,
    hugging_face,
    pool,
    predict,
    proposals,
    rasa,
    status,
)
from newkind.server.service import Service

PAGE = Path(__file__).with_name("page")


def create_app(
    model: Model,
    *,
    name: str = "model",
    tokens: Tokens | None = None,
    collect: bool = True,
    keep: timedelta | None = None,
    entity_server: EntityServer | None = None,
) -> FastAPI:
    """`keep` is how long pooled items stay. Without tokens, listen on loopback only."""
    service = Service(
        model, name, tokens or Tokens(), collect=collect, keep=keep, entity_server=entity_server
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        service.collector.start()
        try:
            yield
        finally:
            await asyncio.to_thread(service.collector.stop)
            if entity_server:
                await entity_server.close()

    app = _Described(
        title="newkind",
        version=version("newkind"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load their scripts from the network
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "Refused."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for routes in (predict, rasa, hugging_face, proposals, classes, evaluate, pool, files, status):
        app.include_router(routes.router)
    _add_page(app)
    handle_failures(app)
    app.add_middleware(Gate, tokens=service.tokens, metrics=service.metrics)
    return app


class _Described(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The gate checks tokens before any route does, so FastAPI does not know of them."""
        description = super().openapi()
        scheme = {"token": {"type": "http", "scheme": "bearer"}}
        description["components"]["securitySchemes"] = scheme
        description["security"] = [{"token": []}, {}]
        return description


def _add_page(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> RedirectResponse:
        return RedirectResponse("./#/api")
