"""The HTTP API and the review page."""

from newkind.server.access import Tokens
from newkind.server.app import create_app

__all__ = ["Tokens", "create_app"]
