"""Start a server on loopback, and stop it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import httpx
import psutil


class Server(NamedTuple):
    client: httpx.Client
    port: int
    process: psutil.Process


def serving(model: Path) -> AbstractContextManager[Server]:
    return started(sys.executable, "-m", "newkind", "serve", model, "--port")


@contextmanager
def started(*command: object) -> Iterator[Server]:
    """Run a server whose last argument is its port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen([*map(str, command), str(port)], stdout=log, stderr=log) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as client,
    ):
        try:
            while not _answers(client):
                if process.poll() is not None:
                    log.seek(0)
                    sys.exit(f"{' '.join(map(str, command))} did not start:\n{log.read()}")
                time.sleep(0.05)
            yield Server(client, port, psutil.Process(process.pid))
        finally:
            process.terminate()


def _answers(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False
