"""Every failure becomes a status and {"error": its cause}, in the terms of HTTP."""

import json
import logging
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from newkind.errors import (
    ForPython,
    InputError,
    NewkindError,
    NotFoundError,
    Option,
    OutdatedError,
    Step,
    Term,
    worded,
)

log = logging.getLogger("newkind")

_ROUTES = {"set_reject_share": "threshold", "checks.add": "checks", "pool.select": "pool"}
_STATUSES: dict[type, int] = {NotFoundError: 404, OutdatedError: 409}


def for_http(term: Term) -> str:
    """Routes and the page's buttons have the steps' names. The server's folders are its own."""
    match term:
        case ForPython():
            return ""
        case Option("multi_label", True):  # no request can set it
            return "`newkind serve --create --multi-label`"
        case Option(name, None):
            return f"the {name} option"
        case Option(name, value):
            return f"{name} set to {json.dumps(value, default=str)}"
        case Step(name, option):
            step = _ROUTES.get(name, name.replace(".", "/"))
            return f"{step} with {for_http(option)}" if option else step
    return term.name


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, because a cause may quote input that is not valid Unicode.
    return Response(json.dumps({"error": cause}), status, headers, "application/json")


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(NewkindError)
    async def failed(request: Request, error: NewkindError) -> Response:
        if isinstance(error, InputError):
            return refusal(_STATUSES.get(type(error), 422), worded(error, for_http))
        log.warning(error.message)  # whoever runs the server needs the paths
        return refusal(503, worded(error, for_http))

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
