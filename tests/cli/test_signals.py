import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from newkind import Model

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


@pytest.fixture
def start():
    started = []

    def start(*arguments, before=()):
        command = [*before, sys.executable, "-m", "newkind", *arguments]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen(command, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def stop(process, name):
    process.send_signal(number := signal.Signals[name])
    assert process.wait(60) == (130 if name == "SIGINT" else -number)
    assert "Traceback" not in process.stderr.read()


def starting_a_model(start, path, **options):
    """It has made the file, and waits for rows."""
    process = start("discover", path, "-", **options)
    for _ in range(600):
        time.sleep(0.1)
        if path.exists() and path.stat().st_size:
            return process
    pytest.fail("it made no model")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_command_cleans_up(start, path, name):
    stop(starting_a_model(start, path), name)
    assert list(path.parent.iterdir()) == []


def test_under_nohup_a_command_outlives_its_terminal(start, path):
    process = starting_a_model(start, path, before=["nohup"])
    process.send_signal(signal.SIGHUP)
    process.communicate("text\nwhere is my parcel\n", timeout=120)
    assert (process.returncode, len(Model(path).pool)) == (0, 1)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_command_says_that_it_waits_for_a_lock_and_can_be_stopped(
    start, model, path, table, name
):
    rows = table("in.csv", ["text"], ["where is my parcel"])
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        out = path.with_name("out.csv")
        process = start("predict", path, "--input", rows, "--output", out, "--collect")
        assert any(f"Waiting for {path}" in line for line in process.stderr)
        stop(process, name)
    assert (set(path.parent.iterdir()), len(model.pool)) == ({path, rows}, 0)
