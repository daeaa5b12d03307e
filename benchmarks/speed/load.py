"""Clients that each send one text at a time to a server on this machine."""

import asyncio
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

CLIENTS = 32


@dataclass
class Load:
    seconds: float = 0
    waits: list[float] = field(default_factory=list)
    failed: int = 0
    unknown: set[int] = field(default_factory=set)
    """The ids of the requests that were answered with unknown."""

    @property
    def rate(self) -> float:
        return len(self.waits) / self.seconds

    @property
    def slow(self) -> float:
        """The 99th percentile, in seconds."""
        return float(np.percentile(self.waits, 99))

    def __str__(self) -> str:
        median, slow = 1000 * np.median(self.waits), 1000 * self.slow
        return (
            f"{self.rate:,.0f} a second (median {median:.0f} ms, 99th percentile {slow:.0f} ms, "
            f"{self.failed} failed)"
        )


def press(port: int, texts: Iterator[tuple[int, str]], seconds: float, load: Load) -> Load:
    """Add `seconds` of requests to `load`. `texts` gives each request's id and text."""

    async def everyone() -> None:
        end = time.perf_counter() + seconds
        await asyncio.gather(*(_client(port, texts, end, load) for _ in range(CLIENTS)))

    start = time.perf_counter()
    asyncio.run(everyone())
    load.seconds += time.perf_counter() - start
    return load


async def _client(port: int, texts: Iterator[tuple[int, str]], end: float, load: Load) -> None:
    # Bare HTTP, because a client library would take a large part of the cores under test.
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while (start := time.perf_counter()) < end:
        number, text = next(texts)
        body = json.dumps({"items": [text], "ids": [number]}).encode()
        writer.write(
            b"POST /v1/predict HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        try:
            head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 60)
            reply = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        except (OSError, EOFError):
            load.failed += 1
            break
        if not head.startswith(b"HTTP/1.1 200"):
            load.failed += 1
            continue
        load.waits.append(time.perf_counter() - start)
        if json.loads(reply)["predictions"][0]["label"] is None:
            load.unknown.add(number)
    writer.close()
