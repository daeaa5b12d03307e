import os
import signal
import stat
import sys
import threading

import pytest

from newkind.formats import replacing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

WRITE = """if True:
    import os, resource, signal, sys
    from newkind import InputError, formats
    fault = int(sys.argv[2])
    try:
        with formats.write_table(sys.argv[1], ["text"]) as writer:
            if not fault:
                resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
            writer.write([{"text": os.urandom(50).hex()} for _ in range(500)])
            if fault:
                os.kill(os.getpid(), fault)
    except InputError as error:
        print(error)"""


@pytest.mark.parametrize(
    ("suffix", "fault"),
    [("csv", "full disk"), ("xlsx", "full disk"), ("csv", "kill -9"), ("parquet", "kill -9")],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(python, tmp_path, suffix, fault):
    (target := tmp_path / f"out.{suffix}").write_text("old")
    code = signal.SIGKILL.value if fault == "kill -9" else 0
    output, _ = python(WRITE, target, code, TMPDIR=str(tmp_path)).communicate(timeout=60)
    assert ("cannot be written" in output) == (fault == "full disk")
    files = [file for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size]
    assert files == [target]
    assert target.read_text() == "old"


def test_a_link_and_its_files_mode_are_kept(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    (reader := threading.Thread(target=lambda: received.append(pipe.read_bytes()))).start()
    with replacing(pipe) as file:
        file.write(b"new")
    reader.join()
    assert received == [b"new"]
    assert pipe.is_fifo()
