"""The first download, from a mock of the Hub on loopback that can also play a proxy."""

import hashlib
import json
import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from newkind import EncoderError, Model, encoders

PINNED = encoders.REVISIONS[encoders.ENGLISH]
OTHER = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves `server.files` at any commit. `server.fault` strikes at `server.stage`."""

    def handle(self):
        if self.rfile.peek(1)[:1] == b"\5":  # SOCKS5: agree to all, and then play the far end
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            self.rfile.read(10)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            self.server.seen.append("SOCKS")
        super().handle()

    def do_GET(self):
        hub = self.server
        hub.seen.append(self.path)
        commit = OTHER if OTHER in self.path else PINNED
        stage = self.command if "/resolve/" in self.path else "listing"
        fault = hub.fault if stage == hub.stage else None
        if fault == "silence":
            hub.closing.wait()
        elif fault == "sign-in":
            self.reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
        elif isinstance(fault, int):
            self.reply(fault, b"", {"Retry-After": 3600})
        elif stage == "listing" and "/tree/" not in self.path:
            self.reply(200, json.dumps({"id": encoders.ENGLISH, "sha": commit}).encode())
        elif stage == "listing":
            files = [
                {"type": "file", "path": name, "size": file.stat().st_size, "oid": "0"}
                for name, file in hub.files.items()
            ]
            self.reply(200, json.dumps(files).encode())
        else:
            name = self.path.split(f"/{commit}/")[1]
            tag = hashlib.sha1(name.encode()).hexdigest()
            self.reply(200, hub.files[name].read_bytes(), {"ETag": tag, "X-Repo-Commit": commit})

    do_HEAD = do_CONNECT = do_GET  # noqa: N815

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET" and (self.server.fault, self.server.stage) == ("half", "GET"):
            stalls = "/resolve/" in self.path
            self.wfile.write(body[: len(body) // 2] if stalls else body)
            self.server.closing.wait(None if stalls else 0)
        elif self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def original():
    return Path(encoders.prepared(encoders.ENGLISH)[1].source)


@pytest.fixture
def hub(original, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files = {file.relative_to(original).as_posix(): file for file in original.rglob("*.*")}
        hub.fault, hub.stage, hub.seen, hub.closing = None, None, [], threading.Event()
        hub.address = f"127.0.0.1:{hub.server_port}"
        for name in list(os.environ):
            if name.startswith("HF_") or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://{hub.address}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("NEWKIND_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.closing.set()
        hub.shutdown()


def test_the_pinned_commit_is_fetched_also_through_socks(hub, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{hub.address}")
    assert encoders.load(encoders.ENGLISH).identity.revision == PINNED
    assert "SOCKS" in hub.seen
    hub.fault, hub.stage = 503, "listing"
    shutil.rmtree(encoders.cache_folder())
    assert encoders.prepared(encoders.ENGLISH)[1].revision == PINNED  # from the Hub's own cache
    assert all(PINNED in path for path in hub.seen if encoders.ENGLISH in path)


def test_a_cache_of_another_commit_serves_offline(hub, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(encoders.REVISIONS, encoders.ENGLISH, OTHER)
        encoders.prepared(encoders.ENGLISH)
    shutil.rmtree(tmp_path / "hub")
    hub.seen.clear()
    model = Model()
    model.learn(["my parcel is late", "refund me"], ["late", "refund"])
    assert model.predict(["late parcel"])[0].best == "late"
    assert hub.seen == []


@pytest.mark.parametrize(
    ("fault", "stage", "cause"),
    [
        ("silence", "listing", "timed out|stalled"),
        ("half", "GET", "stalled for 3 seconds"),
        ("sign-in", "listing", "web page; sign in"),
        ("sign-in", "HEAD", "web page; sign in"),
        (403, "listing", "answered 403 Forbidden"),
        (403, "GET", "answered 403 Forbidden"),
        (407, "listing", "answered 407 .*HTTPS_PROXY"),
        (429, "HEAD", "answered 429 Too Many Requests"),
        (503, "listing", "answered 503 Service Unavailable"),
    ],
)
def test_a_fault_of_the_hub_is_named(hub, monkeypatch, fault, stage, cause):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    hub.fault, hub.stage = fault, stage
    with pytest.raises(EncoderError, match=f"({cause}).*newkind prepare"):
        encoders.load(encoders.ENGLISH)
    assert [entry for entry in encoders.cache_folder().iterdir() if entry.is_dir()] == []


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("HTTPS_PROXY", "http://me:secret@{hub}", "the proxy answered 407"),
        ("ALL_PROXY", "socks://me:secret@{hub}", "scheme for proxy"),
        ("HF_HUB_OFFLINE", "1", "offline mode"),
        ("HF_ENDPOINT", "http://{closed}", "refused"),
    ],
)
def test_a_fault_on_the_way_is_one_line(hub, run, monkeypatch, name, value, cause):
    hub.fault, hub.stage = 407, "listing"
    monkeypatch.setenv("HF_ENDPOINT", f"https://{hub.address}")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv(name, value.format(hub=hub.address, closed=address))
        [line] = run("prepare", status=1).err.splitlines()
    assert cause in line
    assert "newkind prepare" in line
    assert "secret" not in line
