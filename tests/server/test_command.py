import re
import signal
import socket
import sys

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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_says_what_it_keeps_and_stops_without_losing_it(newkind, model, path, stop):
    process = newkind("serve", path, "--port", 0)
    address, said = greeting(process)
    assert address.startswith("http://127.0.0.1:")
    assert "100,000 unknown" in said
    assert "--no-collect" in said
    httpx.post(f"{address}/v1/predict", json={"items": ["a last text"]}, timeout=60)
    process.send_signal(stop)
    assert process.communicate(timeout=60) == ("", "")
    assert [one.item for one in model.pool] == ["a last text"]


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
