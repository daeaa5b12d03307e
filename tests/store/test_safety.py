"""Whatever goes wrong, the file holds the old state or the new one."""

import contextlib
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from newkind import InputError, Model, ModelFileError
from newkind.methods.kernel import KernelClassifier

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")

LEARN = """if True:
    import sys, newkind
    model = newkind.Model(sys.argv[1])
    for step in range(int(sys.argv[3])):
        name = f"{sys.argv[2]} {step}"
        model.learn([f"a message about {name}", f"more on {name}"], [name, name])
"""

# Dies at the n-th SQL statement of one change, or inside its commit when the file hits a size.
DIE = """if True:
    import os, resource, signal, sys
    import newkind
    from newkind.store import database
    connect, left = database._connect, [int(sys.argv[2])]
    def countdown(statement):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), signal.SIGKILL)
    def traced(uri):
        db = connect(uri)
        db.set_trace_callback(countdown)
        return db
    database._connect = traced
    model = newkind.Model(sys.argv[1])
    model.evaluate(["warm up"], ["x"])
    signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[4]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
    model.learn([f"gift card {n} " + "padding " * 20 for n in range(100)], ["gifts"] * 100)
"""


def assert_sound(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@posix_only
@pytest.mark.parametrize("statement", [30, 90, 120, 140])
def test_a_kill_during_a_change_leaves_the_old_state(model, path, sample, python, statement):
    before = model.predict(sample.test)
    process = python(DIE, path, statement, 1 << 40, "SIG_DFL")
    process.communicate()
    assert process.returncode == -9
    assert Model(path).predict(sample.test) == before
    assert len(Model(path).examples()) == len(sample.items)
    assert_sound(path)


@posix_only
def test_a_kill_halfway_through_writing_the_file_is_rolled_back(model, path, sample, python):
    before, contents = model.predict(sample.test), path.read_bytes()
    process = python(DIE, path, -1, len(contents) + 20_000, "SIG_DFL")
    process.communicate()
    assert process.returncode < 0
    assert path.read_bytes() != contents
    assert Model(path).predict(sample.test) == before
    assert path.read_bytes() == contents


@posix_only
@pytest.mark.parametrize("room", [0.1, 1.05], ids=["no room for the journal", "no room to grow"])
def test_a_full_disk_is_named_and_leaves_the_old_state(model, path, python, room):
    contents = path.read_bytes()
    _, errors = python(DIE, path, -1, int(len(contents) * room), "SIG_IGN").communicate()
    assert "ModelFileError" in errors
    assert "full" in errors.splitlines()[-1]
    assert "gifts" not in Model(path).classes
    assert path.read_bytes() == contents


def test_two_writers_both_get_their_changes_in(path, python, sample):
    for process in [python(LEARN, path, name, 8) for name in ("apples", "pears")]:
        process.finish()
    model, fresh = Model(path), Model()
    assert list(model.sizes.values()) == [2] * 16
    fresh.learn(*zip(*((one.item, one.label) for one in model.examples()), strict=True))
    assert model.predict(sample.test) == fresh.predict(sample.test)


def test_a_reader_sees_another_processes_change(model, path, python):
    assert model.predict(["a message about kites 0"])[0].label is None
    python(LEARN, path, "kites", 1).finish()
    assert model.predict(["a message about kites 0"])[0].label == "kites 0"


@pytest.mark.parametrize("in_memory", [False, True])
def test_threads_can_share_a_model(path, sample, in_memory):
    model = Model(None if in_memory else path)
    model.learn(sample.items, sample.labels)

    def work(number):
        model.learn([f"topic number {number}"], [f"topic {number}"])
        return model.collect([sample.items[0], sample.traffic[number]])[0].label

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(work, range(12))) == {sample.labels[0]}
    assert (len(model.classes), len(model.pool)) == (18, 12)


def test_a_failure_while_learning_leaves_file_and_answers(model, path, sample, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before, contents = model.predict(sample.test), path.read_bytes()
    monkeypatch.setattr(KernelClassifier, "learn", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.forget("refund")
    assert (model.predict(sample.test), path.read_bytes()) == (before, contents)
    assert Model(path).predict(sample.test) == before  # so opening does not learn


def foreign_database(path):
    path.unlink()
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE mine (x)")


def run_sql(statement):
    def spoil(path):
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)

    return spoil


def flip_a_learned_bit(path):
    contents = bytearray(path.read_bytes())
    contents[contents.rindex(b"'<f2'") + 200] ^= 1
    path.write_bytes(contents)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("text,label\nhello,greeting\n" * 20), "not a newkind model"),
        (foreign_database, "not a newkind model"),
        (lambda path: path.write_bytes(path.read_bytes()[:100_000]), "damaged"),
        (flip_a_learned_bit, "damaged"),
        (run_sql("DELETE FROM arrays WHERE name = 'gains'"), "damaged"),
        (run_sql("DROP TABLE classes"), "damaged"),
        (run_sql("PRAGMA user_version = 99"), "format 99.*upgrade"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(model, path, spoil, cause):
    model.close()
    spoil(path)
    contents = path.read_bytes()
    with pytest.raises(ModelFileError, match=cause):
        Model(path).learn(["hello"], ["greeting"])
    assert path.read_bytes() == contents


def test_a_missing_folder_or_file_is_named(tmp_path):
    with pytest.raises(ModelFileError, match="folder"):
        Model(tmp_path / "nowhere" / "model.nk")
    with pytest.raises(ModelFileError, match="no model at"):
        Model(tmp_path / "model.nk", create=False)
    assert list(tmp_path.iterdir()) == []


@posix_only
def test_a_read_only_file_predicts_and_refuses_changes(model, path, python):
    path.chmod(0o444)
    code = """if True:
        import ctypes, os, sys, newkind
        if os.geteuid() == 0:  # give up the capability by which root ignores file modes
            header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
            assert ctypes.CDLL(None).capset(header, none) == 0
        model = newkind.Model(sys.argv[1])
        print(model.predict(["I want a refund"])[0].label)
        try:
            model.forget("refund")
        except newkind.ModelFileError as error:
            print(error)"""
    path.parent.chmod(0o555)
    try:
        label, refusal = python(code, path).finish().splitlines()
    finally:
        path.parent.chmod(0o755)
    assert label == "refund"
    assert "read-only" in refusal


def test_the_file_alone_is_the_model_and_so_is_a_backup(model, proposals, path, tmp_path, sample):
    model.backup(tmp_path / "backup?#%.nk")
    for copy in (tmp_path / "backup?#%.nk", shutil.copy(path, tmp_path / "copy.nk")):
        assert Model(copy).predict(sample.test) == model.predict(sample.test)
        assert list(Model(copy).proposals) == proposals
    with pytest.raises(InputError, match="exists already"):
        model.backup(path)
