"""Serve single texts to many clients, against the peer and then while proposals are accepted.

Three quarters of BANKING77's classes are learned from the first train rows, the other train rows
make the proposals, and the clients send the test rows.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.speed import remote
from benchmarks.speed.load import Load, press
from benchmarks.speed.material import Material, listed
from benchmarks.speed.servers import serving, started
from newkind import Model
from newkind.items.cleaning import tidy

LEARNED_ROWS = 4000
TURNS, SECONDS_A_TURN = 3, 2
SECONDS_ACCEPTING = 8


class Loads(NamedTuple):
    ours: Load
    accepting: Load
    theirs: Load


def measure(material: Material, peer: Path | None) -> Loads:
    data, found = material.banking, Loads(Load(), Load(), Load())
    path = material.learned(listed(data.train[:LEARNED_ROWS].of(data.known(0.75, 0))))
    with Model(path) as model:
        model.collect(data.train.items[LEARNED_ROWS:])
        model.discover()
    seen = set(map(tidy, data.train.items))  # an example is never pooled, so it would look lost
    requests = enumerate(cycle(text for text in data.test.items if tidy(text) not in seen))

    with ExitStack() as stack:
        server = stack.enter_context(serving(path))
        sides = [(server.port, found.ours)]
        if peer:
            (examples := material.path(".json")).write_text(json.dumps(material.few), "utf-8")
            other = stack.enter_context(started(peer, "-m", f"{remote.PACKAGE}.set_fit", examples))
            sides.append((other.port, found.theirs))
        for port, _ in sides:
            press(port, requests, 1, Load())
        for port, load in sides * TURNS:
            press(port, requests, SECONDS_A_TURN, load)
        with ThreadPoolExecutor(1) as reviewer:
            accepting = reviewer.submit(_accept, server.client)
            press(server.port, requests, SECONDS_ACCEPTING, found.accepting)
            accepting.result()

    with Model(path) as model:
        if lost := (found.ours.unknown | found.accepting.unknown) - {one.id for one in model.pool}:
            raise SystemExit(f"{len(lost)} unknowns did not reach the pool")
    return found


def _accept(client: httpx.Client) -> None:
    """One proposal every two seconds, which is faster than anyone reads."""
    for proposal in client.get("/v1/proposals").json()[: SECONDS_ACCEPTING // 2]:
        start = time.perf_counter()
        client.post("/v1/accept", json={"proposals": [proposal["id"]]}).raise_for_status()
        time.sleep(max(start + 2 - time.perf_counter(), 0))
