"""Serve single texts to 32 clients, against FastAPI around SetFit and while classes are accepted.

    python benchmarks/serving.py BANKING77_FOLDER --peer PYTHON_WITH_SETFIT [--seconds 10]

The folder holds train.csv and test.csv. 75% of the classes are learned from the first 4,000 train
rows, the other train rows make the proposals, and the clients send the test rows. Needs psutil.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import psutil
from serving_load import Load, press

from newkind import Model, read
from newkind.values import tidy

LEARNED_ROWS = 4000
ROUNDS = 3


def build(data: Path, folder: Path) -> list[str]:
    """Write the model and the peer's examples. Returns the texts to send."""
    train = read(data / "train.csv")
    classes = sorted(map(str, set(train.labels)))
    known = np.random.RandomState(0).choice(classes, round(len(classes) * 0.75), replace=False)
    rows = [row for row in range(LEARNED_ROWS) if train.labels[row] in known]
    examples = [train.items[row] for row in rows], [train.labels[row] for row in rows]
    (folder / "examples.json").write_text(json.dumps(examples), "utf-8")
    with Model(folder / "model.nk") as model:
        model.learn(*examples)
        model.collect(train.items[LEARNED_ROWS:])
        model.discover()
    seen = set(map(tidy, train.items))  # an example is never pooled, so it would look lost
    return [text for text in read(data / "test.csv").items if tidy(text) not in seen]


@contextmanager
def started(*command: object) -> Iterator[tuple[int, psutil.Process]]:
    """Run a server whose last argument is its port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*map(str, command), str(port)]) as process:
        try:
            while not _answers(port):
                if process.poll() is not None:
                    sys.exit(f"{command[0]} did not start")
                time.sleep(0.5)
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def _answers(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
    except httpx.TransportError:
        return False


def accept_for(seconds: float, port: int) -> int:
    """One proposal every two seconds, which is faster than anyone reads. Returns how many."""
    end, accepted = time.perf_counter() + seconds, 0
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
        for proposal in client.get("/v1/proposals").json():
            if (start := time.perf_counter()) > end:
                break
            client.post("/v1/accept", json={"proposals": [proposal["id"]]}).raise_for_status()
            accepted += 1
            time.sleep(max(start + 2 - time.perf_counter(), 0))
    return accepted


def compare(folder: Path, texts: list[str], peer: Path | None, seconds: float) -> None:
    requests = enumerate(cycle(texts))
    ours, theirs, busy = Load(), Load(), Load()
    with ExitStack() as stack:
        port, server = stack.enter_context(
            started(sys.executable, "-m", "newkind", "serve", folder / "model.nk", "--port")
        )
        sides = [(port, ours)]
        if peer:
            script = Path(__file__).with_name("serving_peer.py")
            other, _ = stack.enter_context(started(peer, script, folder / "examples.json"))
            sides.append((other, theirs))
        for side, _ in sides:
            press(side, requests, 2, Load())
        for side, load in sides * ROUNDS:  # in turns, so that other work on the machine hits both
            press(side, requests, seconds / ROUNDS, load)

        memory, accepted = [server.memory_info().rss >> 20], 0
        with ThreadPoolExecutor(1) as reviewer:
            for _ in range(4):
                accepting = reviewer.submit(accept_for, seconds, port)
                press(port, requests, seconds, busy)
                accepted += accepting.result()
                memory.append(server.memory_info().rss >> 20)

    with Model(folder / "model.nk") as model:
        unknown = ours.unknown | busy.unknown
        lost = unknown - {one.id for one in model.pool}
    print(f"newkind            {ours}\nnewkind, accepting {busy}")
    if peer:
        print(f"SetFit             {theirs}")
        print(f"Ratio: {ours.rate / theirs.rate:.1f}, and {busy.rate / theirs.rate:.1f} accepting")
    print(f"Accepted {accepted} proposals. Lost {len(lost)} of {len(unknown)} unknowns.")
    print(f"Resident MiB before accepting, and after each quarter: {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path, help="a Python with setfit, fastapi and uvicorn")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load average {psutil.getloadavg()[0]:.1f} at the start")
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), build(options.data, Path(folder)), options.peer, options.seconds)


if __name__ == "__main__":
    main()
