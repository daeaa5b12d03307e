"""Listen on an address, and run the app there."""

import gc
import logging
import math
import socket
import sys
from importlib import import_module

import uvicorn
from fastapi import FastAPI
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from newkind.errors import InputError
from newkind.server.access import MAKE_A_TOKEN, Tokens, is_loopback

# Python's default lets learning hold the interpreter for 5 ms at each of a prediction's steps.
SECONDS_BETWEEN_THREAD_SWITCHES = 0.0002
SECONDS_BETWEEN_LIKE_WARNINGS = 600


def listen(host: str, port: int, tokens: Tokens) -> socket.socket:
    if not tokens and not is_loopback(host):
        raise InputError(
            f"other machines can reach {host}, so it needs a token: set NEWKIND_TOKEN; "
            + MAKE_A_TOKEN
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0].lower()
        raise InputError(
            f"cannot listen on {host} port {port}: {cause}; choose another with --port or --host"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server(app: FastAPI) -> uvicorn.Server:
    # An access log would keep users' searches and Rasa's token.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", timeout_keep_alive=75
    )
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl+C or SIGTERM, after which open requests are finished and the pool is written."""
    sys.setswitchinterval(SECONDS_BETWEEN_THREAD_SWITCHES)
    # Learning leaves half the cores to predictions. BLAS threads that share a core mostly spin.
    import_module("scipy.linalg")  # it brings a BLAS of its own, which must be loaded to be limited
    threadpool_limits(max(cpu_count() // 2, 1), "blas")
    gc.freeze()  # a full collection of the libraries' objects would stall every request
    logging.getLogger("newkind").addFilter(_Sparing())
    server(app).run([listener])


class _Sparing(logging.Filter):
    """A full pool would warn at every write."""

    def __init__(self) -> None:
        super().__init__()
        self._said: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.created < self._said.get(record.msg, -math.inf) + SECONDS_BETWEEN_LIKE_WARNINGS:
            return False
        self._said[record.msg] = record.created
        return True
