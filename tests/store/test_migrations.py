"""A file of format 1 is upgraded whole or not at all."""

import lzma
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from newkind import Model, encoders
from newkind.arrays import unit

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")


@pytest.fixture
def old(path):
    path.write_bytes(lzma.decompress((Path(__file__).parent / "frozen/1/text.nk.xz").read_bytes()))
    return path


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def layout(path):
    objects = sorted(query(path, "SELECT type, name, tbl_name FROM sqlite_schema"))
    return [
        (*row, query(path, f"PRAGMA {'index' if row[0] == 'index' else 'table'}_xinfo({row[1]})"))
        for row in objects
    ]


def test_an_upgraded_file_has_the_tables_of_a_new_one(old, tmp_path):
    Model(old), Model(tmp_path / "new.nk")
    assert layout(old) == layout(tmp_path / "new.nk")


def test_undo_reaches_back_past_the_upgrade(old):
    model = Model(old)
    model.undo()
    assert model.predict(["where is my parcel"])[0].label == "parcel"
    model.undo()
    assert (model.classes, model.examples()) == ([], [])


def test_the_fit_is_made_once_and_stored(old):
    answers = Model(old).predict(["where is my parcel"])
    contents = old.read_bytes()
    assert query(old, "SELECT 1 FROM arrays WHERE part = 'fit'")
    assert (Model(old).predict(["where is my parcel"]), old.read_bytes()) == (answers, contents)


def test_an_emoji_that_was_stored_as_the_unknown_token_is_mended(old):
    [tokens] = encoders.load(encoders.ENGLISH).tokens(["👍"])
    blob = unit(tokens.mean(axis=0, keepdims=True)).astype("<f2").tobytes().hex()
    query(old, f"UPDATE examples SET item = '👍', vector = x'{blob}' WHERE number = 1")
    model = Model(old)
    label = next(one.label for one in model.examples() if one.item == "👍")
    assert [one.label for one in model.predict(["👍", "👎", "สวัสดี"])] == [label, None, None]


def test_misread_times_and_doubled_ids_are_mended(old):
    query(old, "UPDATE examples SET time = iif(number = 1, 20260131, 253402300800)")
    query(old, "UPDATE pool SET id = 7 WHERE number = 1")
    query(
        old,
        "INSERT INTO pool SELECT NULL, digest, unknown, NULL, '7', time, vector, item, form "
        "FROM pool WHERE number = 1",
    )
    model = Model(old)
    first, second, *_ = model.examples()
    assert (first.time, second.time.year) == (datetime(2026, 1, 31, tzinfo=UTC), 9999)
    assert len(model.pool) == 11


@posix_only
@pytest.mark.parametrize("statement", [20, 45, "COMMIT"])
def test_a_kill_midway_leaves_format_1(old, python, statement):
    code = """if True:
        import itertools, os, signal, sys
        from newkind.store import database
        connect, count = database._connect, itertools.count()
        def traced(uri):
            db = connect(uri)
            die = lambda sql: sys.argv[2] in (sql, str(next(count))) and os.kill(os.getpid(), 9)
            db.set_trace_callback(die)
            return db
        database._connect = traced
        database.Store(database.Path(sys.argv[1]))"""
    contents = old.read_bytes()
    process = python(code, old, statement)
    process.communicate()
    assert process.returncode == -9
    assert (query(old, "PRAGMA user_version"), old.read_bytes()) == ([(1,)], contents)
    assert len(Model(old).examples()) == 33


@posix_only
def test_a_read_only_file_still_predicts(old, python):
    code = """if True:
        import ctypes, os, sys, newkind
        if os.geteuid() == 0:  # give up the capability by which root ignores file modes
            header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
            assert ctypes.CDLL(None).capset(header, none) == 0
        model = newkind.Model(sys.argv[1])
        print(model.predict(["I want a refund"])[0].label, len(model.pool))
        try:
            model.collect(["hello"])
        except newkind.ModelFileError as error:
            print(error)"""
    contents = old.read_bytes()
    old.chmod(0o444)
    answer, refusal = python(code, old).finish().splitlines()
    assert (answer, old.read_bytes()) == ("refund 11", contents)
    assert "read-only" in refusal


def test_it_reads_texts_whole_until_it_is_rebuilt(old):
    model, text = Model(old), "<p>where is my parcel</p>"
    assert model.explain(text).read == text
    model.learn([text], ["delivery"])
    model.rebuild(model.encoder)
    assert model.explain(text).read == "where is my parcel"
    assert model.examples()[-1].item == text
