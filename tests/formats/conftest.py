import io
import sys

import pytest


@pytest.fixture
def save(tmp_path):
    """Write a file exactly as given, and return its path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def pipe(monkeypatch):
    """Put a text on standard input, and return its bytes' stream."""

    def pipe(content):
        stream = io.BytesIO(content.encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        return stream

    return pipe
