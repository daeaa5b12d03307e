"""The steps through HTTP. "open" runs from the server's start to its first answer."""

import time
from base64 import b64encode
from pathlib import Path

import httpx

from benchmarks.speed.interfaces.workloads import Steps, Workload
from benchmarks.speed.rounds import clocked
from benchmarks.speed.servers import serving
from newkind import Model, read


def steps(work: Workload, path: Path) -> Steps:
    Model(path).close()
    with serving(path) as server:
        yield "learn", _upload(server.client, "learn", work.examples)
    traffic, item = read(work.traffic), _as_json(work.item)
    items, start = list(map(_as_json, traffic.items)), time.perf_counter()
    with serving(path) as (client, _, _):
        call(client, "predict", items=[item], collect=False)
        yield "open", time.perf_counter() - start
        yield "predict", call(client, "predict", items=items, collect=False)
        yield "collect", _upload(client, "collect", work.traffic)
        yield "discover", call(client, "discover", granularity=1)
        if proposals := client.get("/v1/proposals").json():
            yield "accept", call(client, "accept", proposals=[proposals[0]["id"]])
            yield "undo", call(client, "undo", change=None)
        yield "explain", call(client, "explain", item=item)
        yield "evaluate", call(client, "evaluate", items=items, labels=traffic.labels)
        yield "estimate", call(client, "estimate")


def call(client: httpx.Client, route: str, **body: object) -> float:
    """Seconds to POST the body or, with none, to GET."""
    method = "POST" if body else "GET"
    return clocked(
        lambda: client.request(method, f"/v1/{route}", json=body or None).raise_for_status()
    )


def _upload(client: httpx.Client, purpose: str, file: Path) -> float:
    request = {
        "params": {"name": file.name},
        "content": file.read_bytes(),
        "headers": {"Content-Type": "application/octet-stream"},
    }
    return clocked(lambda: client.post(f"/v1/files/{purpose}", **request).raise_for_status())


def _as_json(item: str | Path | bytes) -> object:
    if isinstance(item, str):
        return item
    return {"image": b64encode(item.read_bytes() if isinstance(item, Path) else item).decode()}
