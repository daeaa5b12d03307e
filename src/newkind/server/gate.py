"""Every request passes here first: it is admitted, limited in size, and timed."""

import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newkind.server import access
from newkind.server.metrics import Metrics
from newkind.server.refusals import refusal

LARGEST_BODY = 16 << 20
LARGEST_UPLOAD = 128 << 20

# A route that is not named here needs the full token.
_NEEDS: dict[tuple[str, str], access.Need] = {
    ("GET", "/"): "nothing",
    ("GET", "/docs"): "nothing",
    ("GET", "/health"): "nothing",
    ("GET", "/openapi.json"): "nothing",
    ("GET", "/metrics"): "predict",
    ("POST", "/"): "predict",
    ("POST", "/v1/predict"): "predict",
    ("POST", "/model/parse"): "nothing",  # Rasa's token is in the body, so the route checks it
}

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        b"frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


class Gate:
    def __init__(self, app: ASGIApp, tokens: access.Tokens, metrics: Metrics) -> None:
        self._app, self._tokens, self._metrics = app, tokens, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 500
        is_file = scope["path"].startswith("/page/")
        limit = LARGEST_UPLOAD if scope["path"].startswith("/v1/files/") else LARGEST_BODY

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                caching = (b"cache-control", b"no-cache" if is_file else b"no-store")
                message["headers"] = [*message["headers"], *_HEADERS, caching]
            await send(message)

        try:
            self._admit(scope, limit, is_file=is_file)
            await self._app(scope, _limited(receive, limit), send_with_headers)
        except HTTPException as error:
            reply = refusal(error.status_code, error.detail, error.headers)
            await reply(scope, receive, send_with_headers)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.request(route, status, time.perf_counter() - start)

    def _admit(self, scope: Scope, limit: int, *, is_file: bool) -> None:
        headers = Headers(scope=scope)
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        need = "nothing" if is_file else _NEEDS.get((method, scope["path"]), "all")
        if self._tokens:
            self._tokens.check(access.bearer(headers), need)
        else:
            access.check_site(headers, need)
        _check_size(int(headers.get("content-length", 0)), limit)


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body declares no length, so its bytes are counted as they come."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return counted


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(
            413, f"the body is over the limit of {limit >> 20} MiB; send it in parts"
        )
