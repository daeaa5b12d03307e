"""Every failure becomes a status and {"error": its cause}."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from newkind.errors import InputError, NewkindError, NotFoundError, OutdatedError

_STATUSES: dict[type, int] = {NotFoundError: 404, OutdatedError: 409}


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, because a cause may quote input that is not valid Unicode.
    return Response(json.dumps({"error": cause}), status, headers, "application/json")


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(NewkindError)
    async def failed(request: Request, error: NewkindError) -> Response:
        if not isinstance(error, InputError):
            return refusal(503, str(error))
        return refusal(_STATUSES.get(type(error), 422), str(error))

    @app.exception_handler(ClientDisconnect)
    async def cut_off(request: Request, error: ClientDisconnect) -> Response:
        return refusal(400, "the body was cut off")

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return refusal(415, "the body must be JSON, with Content-Type: application/json")
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return refusal(400, f"the body is not valid JSON: {first['ctx']['error']}")
        place = ".".join(map(str, first["loc"][1:])) or "the body"
        return refusal(422, f"{place[:100]}: {first['msg']}")

    @app.exception_handler(Exception)
    async def broke(request: Request, error: Exception) -> Response:
        return refusal(500, "the server failed; its log has the details")
