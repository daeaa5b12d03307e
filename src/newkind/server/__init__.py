"""The HTTP API and the review page."""

from newkind.server.access import Tokens
from newkind.server.app import create_app
from newkind.server.entities import EntityServer

__all__ = ["EntityServer", "Tokens", "create_app"]
