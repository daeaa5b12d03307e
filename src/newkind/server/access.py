"""Decide who may make a request."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from typing import Literal

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from newkind.errors import InputError

SHORTEST_TOKEN = 16
MAKE_A_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())" makes one'
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")

Need = Literal["nothing", "predict", "all"]


@dataclass(frozen=True)
class Tokens:
    """With neither token, only programs on this machine and the page itself are served."""

    full: str | None = field(default=None, repr=False)
    predict: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for token in (self.full, self.predict):
            if token is not None and not _is_strong(token):
                raise InputError(
                    f"a token needs at least {SHORTEST_TOKEN} ASCII characters and no space; "
                    + MAKE_A_TOKEN
                )
        if self.full and self.full == self.predict:
            raise InputError("the token for predicting must differ from the full token")

    def __bool__(self) -> bool:
        return bool(self.full or self.predict)

    def check(self, given: str | None, need: Need) -> None:
        if not self or need == "nothing" or _same(given, self.full):
            return
        if not _same(given, self.predict):
            cause = "the token is wrong" if given else "a token is needed"
            raise HTTPException(
                401, f"{cause}; send Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"}
            )
        if need == "all":
            raise HTTPException(403, "this token is only for predicting")


def bearer(headers: Headers) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def check_site(headers: Headers, need: Need) -> None:
    """Keep other sites in the user's browser, and proxies, away from a server that has no token."""
    host = headers.get("host", "")
    # Another name here is a site that has pointed its own domain at this machine.
    if not is_loopback(host if host.endswith("]") else host.rsplit(":", 1)[0]):
        raise HTTPException(
            403, "without a token only localhost is served; set NEWKIND_TOKEN to use another name"
        )
    if any(name in headers for name in PROXY_HEADERS):
        raise HTTPException(403, "a proxy lets other machines in, so set NEWKIND_TOKEN")
    foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    fetched = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign or (fetched and need != "nothing"):
        raise HTTPException(403, "requests from another site are refused")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_strong(token: str) -> bool:
    return len(token) >= SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)


def _same(given: str | None, token: str | None) -> bool:
    return bool(given and token and given.isascii() and hmac.compare_digest(given, token))
