"""Each feature through HTTP and in the page, on a large model of made-up texts.

The encoder is a cheap function, so the times are the server's own. One client predicts all the
while. As a program, it serves such a model: MODEL PORT.
"""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.speed.interfaces.http import call
from benchmarks.speed.interfaces.page import browser, show
from benchmarks.speed.material import Material
from benchmarks.speed.report import duration, head, line
from benchmarks.speed.rounds import clocked
from benchmarks.speed.servers import started
from newkind import Model
from newkind.arrays import Floats
from newkind.server import Tokens, create_app, hosting

CLASSES, POOLED = 1_000, 100_000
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


def run(material: Material) -> None:
    random = np.random.default_rng(0)
    known = np.repeat(np.arange(CLASSES), EXAMPLES_A_CLASS)
    with Model(path := material.path(".nk"), encoder=encode) as model:
        model.learn(texts_about(known, random), [f"class_{topic}" for topic in known])
        model.collect(texts_about(CLASSES + random.integers(POOLED // 300, size=POOLED), random))
    head(f"{CLASSES:,} classes, {POOLED:,} pooled items", "Time", "Slowest prediction meanwhile")
    with started(sys.executable, "-m", __name__, path) as server:
        _through_http(server.client)
        _in_the_page(server.client)


def _timed(client: httpx.Client, title: str, step: Callable[[], object]) -> None:
    done = threading.Event()

    def slowest_prediction() -> float:
        waits: list[float] = []
        while not waits or not done.wait(0.05):
            waits.append(call(client, "predict", items=[str(time.time_ns())]))
        return max(waits)

    with ThreadPoolExecutor(1) as other:
        slowest = other.submit(slowest_prediction)
        try:
            seconds = clocked(step)
        finally:
            done.set()
    line(title, duration(seconds, 2), duration(slowest.result(), 2))


def _through_http(client: httpx.Client) -> None:
    def timed(route: str, **body: object) -> None:
        _timed(client, route, partial(call, client, route, **body))

    timed("discover", granularity=1)
    first, second, third, *_ = (one["id"] for one in client.get("/v1/proposals").json())
    for route in ("status", "proposals", f"proposals/{first}", "classes", "examples?search=uuu"):
        timed(route)
    timed("explain", item="bbbba bbbbk")
    timed(f"proposals/{third}/split", proposals=[])
    timed("accept", proposals=[first])
    timed("dismiss", proposals=[second])
    timed("undo", change=None)
    timed("rename", old="class_0", new="renamed")
    timed("relabel", examples=[1], label="class_1")
    for route in ("estimate", "map", "export/pool"):
        timed(route)


def _in_the_page(client: httpx.Client) -> None:
    with browser(client) as page:

        def accept() -> None:
            first = page.locator("label.item").first.element_handle()
            page.keyboard.press("a")
            first.wait_for_element_state("hidden")

        for view, sign in {"classes": "li.item", "map": "canvas", "review": "label.item"}.items():
            _timed(client, f"page: {view}", partial(show, page, view, sign))
        _timed(client, "page: accept, to the next proposal", accept)


if __name__ == "__main__":
    with hosting.listen("127.0.0.1", int(sys.argv[2]), Tokens()) as listener:
        hosting.run(create_app(Model(Path(sys.argv[1]), encoder=encode)), listener)
