"""A real bot on a real Rasa. NEWKIND_TEST_RASA names the `rasa` of its own environment."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from newkind import read
from newkind.server import EntityServer, Tokens

RASA = os.getenv("NEWKIND_TEST_RASA")
OURS, THEIRS = "a-token-for-predicting", "a token for the entities"

pytestmark = pytest.mark.skipif(not RASA, reason="needs NEWKIND_TEST_RASA")


@pytest.fixture
def bot(tmp_path):
    return shutil.copytree(Path(__file__).with_name("bot"), tmp_path / "bot")


@pytest.fixture
def rasa(bot, tmp_path):
    own = {"HOME": str(tmp_path), "RASA_TELEMETRY_ENABLED": "false", "PYTHONPATH": ""}
    started = []

    def start(*arguments):
        started.append(subprocess.Popen([RASA, *arguments], cwd=bot, env=os.environ | own))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def serving(rasa, *options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = rasa("run", "--interface", "127.0.0.1", "--port", str(port), *options)
    while process.poll() is None:
        with suppress(httpx.TransportError):
            httpx.get(address := f"http://127.0.0.1:{port}", timeout=300, trust_env=False)
            return process, address
        time.sleep(0.5)
    pytest.fail("Rasa did not start")


def test_a_bot_trains_on_an_export_and_runs_on_newkind(bot, rasa, blank, serve):
    examples = read(bot)
    blank.learn(examples.items, examples.labels)
    blank.relabel(["is parking free"], "faq/parking")
    blank.learn(["bye", "a[0]{b}", "C:\\users\x1b", "blah blah"], ["no", "no", "no", None])
    blank.export(bot / "data" / "nlu.yml")
    assert rasa("train").wait() == 0

    (bot / "none.yml").write_text("{}")
    extractor, address = serving(rasa, "--enable-api", "--endpoints", "none.yml", "-t", THEIRS)
    client = serve(blank, entity_server=EntityServer(address, THEIRS), tokens=Tokens(predict=OURS))
    (bot / "endpoints.yml").write_text(f"nlu: {{url: '{client.base_url}', token: {OURS}}}")
    _, address = serving(rasa)

    def say(message):
        body, url = {"sender": "ann", "message": message}, f"{address}/webhooks/rest/webhook"
        return httpx.post(url, json=body, timeout=60, trust_env=False).json()

    [button] = say("hello there")[0]["buttons"]
    for message, reply in [
        (button["payload"], ["Size is large."]),
        ("what time do you open", ["Nine to five."]),
        ("where can I park my car", ["Behind the shop."]),
        ("/faq/hours", ["Nine to five."]),
        ("send a pizza to Oslo please", ["Sending it to Oslo."]),
        ("who won the chess championship", ["I did not get that."]),
        ("/restart", []),
    ]:
        assert [one["text"] for one in say(message)] == reply
    unknown = [(one.item, one.id) for one in blank.pool.select(unknown=True)]
    assert unknown == [("who won the chess championship", "ann")]

    extractor.kill()
    extractor.wait()
    assert say("send a pizza to Oslo please")[0]["text"] == "Sending it to None."
