import re
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import pytest

from newkind import Model

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def newkind(python):
    started = []

    def start(*arguments, **environment):
        code = "from newkind.cli import main; main()"
        started.append(python(code, *arguments, BROWSER="true", **environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def greeting(process):
    said = "".join(process.stderr.readline() for _ in range(3))
    if said.startswith("Encoder"):
        said += process.stderr.readline()
    return re.search(r"http://\S+", said)[0], said


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_it_says_what_it_keeps_and_stops_without_losing_it(newkind, model, path, stop):
    stop, items = signal.Signals[stop], ["my parcel still has not arrived"]
    process = newkind("serve", path, "--port", 0)
    address, said = greeting(process)
    assert address.startswith("http://127.0.0.1:")
    assert "100,000 unknown" in said
    assert "--no-collect" in said
    httpx.post(f"{address}/v1/predict", json={"items": items}, timeout=60)
    process.send_signal(stop)
    assert process.communicate(timeout=60) == ("", "")
    assert [one.item for one in model.pool] == items
    assert process.returncode == (0 if stop == signal.SIGINT else -stop)


def test_every_unknown_that_got_its_reply_survives_a_kill(newkind, model, path):
    process = newkind("serve", path, "--port", 0)
    address, _ = greeting(process)
    numbers, unknown, enough = count(), set(), threading.Event()

    def send():
        with httpx.Client(timeout=60) as client, suppress(httpx.TransportError):
            for number in numbers:
                body = {"items": [f"what is the capital of country {number}"], "ids": [number]}
                reply = client.post(f"{address}/v1/predict", json=body).raise_for_status()
                if reply.json()["predictions"][0]["label"] is None:
                    unknown.add(number)
                if len(unknown) > 100:
                    enough.set()

    with ThreadPoolExecutor(8) as threads:
        clients = [threads.submit(send) for _ in range(8)]
        reached = enough.wait(60)
        process.kill()
    assert reached
    assert [one.result() for one in clients] == [None] * 8
    assert unknown <= {one.id for one in model.pool}


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_health_tells_of_a_full_disk_and_no_item_is_lost(newkind, model, path, eventually):
    from resource import RLIM_INFINITY, RLIMIT_FSIZE, prlimit

    process = newkind("serve", path, "--port", 0)
    items = [f"what is the capital of country {number}" for number in range(100)]
    with httpx.Client(base_url=greeting(process)[0], timeout=60) as client:
        prlimit(process.pid, RLIMIT_FSIZE, (path.stat().st_size, RLIM_INFINITY))
        assert client.post("/v1/predict", json={"items": items}).is_success
        health = client.get("/health")
        assert (health.status_code, len(model.pool)) == (503, 0)
        assert "is full" in health.text
        assert str(path.parent) not in health.text
        prlimit(process.pid, RLIMIT_FSIZE, (RLIM_INFINITY, RLIM_INFINITY))
        eventually(lambda: client.get("/health").is_success)
    assert [one.item for one in model.pool] == items


def test_the_demo_opens_on_undecided_proposals(newkind, path):
    token = "a-token-from-the-environment"
    address, _ = greeting(newkind("demo", path, "--serve", NEWKIND_TOKEN=token))
    assert httpx.get(f"{address}/v1/proposals", timeout=60).status_code == 401
    reply = httpx.get(f"{address}/v1/proposals", headers={"Authorization": f"Bearer {token}"})
    assert len(reply.json()) >= 3


def test_mistakes_get_one_line(newkind, path):
    def fails(*arguments):
        process = newkind("serve", path, *arguments)
        [line] = process.communicate(timeout=60)[1].splitlines()
        assert process.returncode == 1
        return line

    assert "--create" in fails()
    Model(path).close()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in fails("--port", taken.getsockname()[1])
