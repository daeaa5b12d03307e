"""Time each feature through HTTP and in the page, on a small made-up model and on a large one.

    python benchmarks/serving_large.py [--keep FOLDER]

The encoder is a cheap function, so the times are the server's own. One client predicts all the
while, and the table gives its slowest answer during each step. The page needs chromium on PATH.
"""

import argparse
import multiprocessing
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from newkind import Model
from newkind.arrays import Floats
from newkind.server import Tokens, create_app, running

SIZES = {"small": (20, 2_000), "large": (1_000, 100_000)}  # classes, pooled items
EXAMPLES_A_CLASS = 20
WORDS = np.random.default_rng(0).standard_normal((10_000, 384)).astype(np.float32)
LETTERS, DIGITS = (
    str.maketrans("0123456789", "bakemotiru"),
    str.maketrans("bakemotiru", "0123456789"),
)


def encode(texts: list[str]) -> Floats:
    words = ([word.translate(DIGITS) for word in text.split()] for text in texts)
    rows = ([int(word) % len(WORDS) for word in some if word.isdigit()] or [0] for some in words)
    return np.stack([WORDS[row].sum(axis=0) for row in rows])


def texts_about(topics: np.ndarray, random: np.random.Generator) -> list[str]:
    """Five words of the topic's own six, and four of any."""
    own = topics[:, None] * 6 + random.integers(6, size=(len(topics), 5))
    words = np.hstack([own, random.integers(len(WORDS), size=(len(topics), 4))])
    return [" ".join(f"{word:05}" for word in row).translate(LETTERS) for row in words.tolist()]


def build(path: Path, classes: int, pooled: int) -> None:
    random = np.random.default_rng(0)
    known = np.repeat(np.arange(classes), EXAMPLES_A_CLASS)
    with Model(path, encoder=encode) as model:
        model.learn(texts_about(known, random), [f"class_{topic}" for topic in known])
        model.collect(texts_about(classes + random.integers(pooled // 300, size=pooled), random))


def serve(path: Path, listener: socket.socket) -> None:
    running.run(create_app(Model(path, encoder=encode)), listener)


@contextmanager
def served(path: Path) -> Iterator[httpx.Client]:
    with running.listen("127.0.0.1", 0, Tokens()) as listener:
        process = multiprocessing.get_context("spawn").Process(target=serve, args=[path, listener])
        process.start()
        try:
            with httpx.Client(base_url=running.address(listener), timeout=600) as client:
                listener.close()  # so that a server that fails to start is an error, not a wait
                client.get("/health")
                yield client
        finally:
            process.terminate()
            process.join()


def timed(client: httpx.Client, name: str, step: Callable[[], object]) -> None:
    done, waits = threading.Event(), []

    def predict() -> None:
        while not waits or not done.wait(0.05):
            start = time.perf_counter()
            client.post("/v1/predict", json={"items": [str(time.time_ns())]}).raise_for_status()
            waits.append(time.perf_counter() - start)

    (thread := threading.Thread(target=predict)).start()
    start = time.perf_counter()
    try:
        step()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        thread.join()
    print(f"{name:32} {seconds:7.2f} s   slowest prediction {max(waits):5.2f} s", flush=True)


def through_http(client: httpx.Client) -> None:
    def call(path: str, **body: object) -> None:
        request = partial(
            client.request, "POST" if body else "GET", f"/v1/{path}", json=body or None
        )
        timed(client, path, lambda: request().raise_for_status())

    if not client.get("/v1/proposals").json():
        call("discover", granularity=1)
    first, second, third, *_ = (one["id"] for one in client.get("/v1/proposals").json())
    for path in ("status", "proposals", f"proposals/{first}", "classes", "examples?search=uuu"):
        call(path)
    call("explain", item="bbbba bbbbk")
    call(f"proposals/{third}/split", proposals=[])
    call("accept", proposals=[first])
    call("dismiss", proposals=[second])
    call("undo", change=None)
    call("rename", old="class_0", new="renamed")
    call("relabel", examples=[1], label="class_1")
    for path in ("estimate", "map", "export/pool"):
        call(path)


def in_the_page(client: httpx.Client) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)

        def show(view: str, sign: str) -> None:
            page.goto(f"{client.base_url}/#/{view}")
            page.locator(sign).first.wait_for()

        def accept() -> None:
            first = page.locator("label.item").first.element_handle()
            page.keyboard.press("a")
            first.wait_for_element_state("hidden")

        for view, sign in {"classes": "li.item", "map": "canvas", "review": "label.item"}.items():
            timed(client, f"page: {view}", partial(show, view, sign))
        timed(client, "page: accept, to the next one", accept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the built models")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as folder:
        for size, (classes, pooled) in SIZES.items():
            print(f"{classes:,} classes, {pooled:,} pooled items", flush=True)
            if not (built := Path(keep or folder) / f"{size}.nk").exists():
                build(built, classes, pooled)
            with served(shutil.copy(built, Path(folder) / "served.nk")) as client:
                through_http(client)
                in_the_page(client)


if __name__ == "__main__":
    main()
