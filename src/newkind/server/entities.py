"""Take a message's entities from the bot's own Rasa NLU server."""

import asyncio
import logging
from typing import Any

import httpx2
from pydantic import BaseModel, ConfigDict, ValidationError

from newkind.errors import InputError

log = logging.getLogger("newkind")

TIMEOUT = 2.0  # seconds

_CURES = {
    401: "set NEWKIND_RASA_TOKEN to its --auth-token",
    404: "start it with --enable-api",
    409: "it has no model loaded",
}


class Entity(BaseModel):
    """With whatever else its extractor says, such as `start`, `end` and `role`."""

    model_config = ConfigDict(extra="allow")

    entity: str
    value: Any


class _Reply(BaseModel):
    entities: list[Entity]


class EntityServer:
    def __init__(self, address: str, token: str | None = None) -> None:
        try:
            url = httpx2.URL(address)
        except (httpx2.InvalidURL, UnicodeError):
            url = httpx2.URL()
        # The address is not quoted, since it may hold a secret.
        if url.userinfo or url.query:
            raise InputError(
                "the Rasa server's address takes no password or query; set NEWKIND_RASA_TOKEN"
            )
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) >> 16:
            raise InputError("the Rasa server's address must be like http://localhost:5006")
        path = url.path.rstrip("/").removesuffix("/model/parse") + "/model/parse"
        self.address = url.copy_with(path=path)
        self._query = {"token": token} if token else {}  # Rasa looks nowhere else
        # Not a client, which would log each address with its token, and obey proxy settings.
        self._transport = httpx2.AsyncHTTPTransport()
        self._pending: dict[str, asyncio.Task[list[Entity] | None]] = {}

    async def entities(self, text: str) -> list[Entity] | None:
        """None, with a warning, when the server gives none in time."""
        # Equal texts share a request, or a server that leads back here would make an endless loop.
        if text not in self._pending:
            self._pending[text] = asyncio.create_task(self._fetch(text))
            self._pending[text].add_done_callback(lambda _: self._pending.pop(text))
        return await asyncio.shield(self._pending[text])

    async def close(self) -> None:
        await self._transport.aclose()

    async def _fetch(self, text: str) -> list[Entity] | None:
        request = httpx2.Request("POST", self.address, params=self._query, json={"text": text})
        try:
            async with asyncio.timeout(TIMEOUT):
                reply = await self._transport.handle_async_request(request)
                content = await reply.aread()
            if (status := reply.status_code) == 200:
                return _Reply.model_validate_json(content).entities
            cause = f"it replied {status}" + (f"; {_CURES[status]}" if status in _CURES else "")
        except TimeoutError:
            cause = f"no reply in {TIMEOUT:g} s; it is slow, or its nlu endpoint leads back here"
        except httpx2.RequestError as error:  # its text may quote the request or the reply
            cause = f"it cannot be reached ({type(error).__name__})"
        except ValidationError:
            cause = "its reply is not Rasa's"
        log.warning("Replying without the entities from %s: %s.", self.address, cause)
        return None
