"""A change fits outside the lock, and commits only onto the model that it started from."""

import os
import sqlite3
import threading
from contextlib import closing

import pytest

from newkind import Model, NotFoundError
from newkind.methods.kernel import KernelClassifier, full_fit
from newkind.store import database


@pytest.fixture
def during_the_fit(monkeypatch):
    """Runs something once, in the middle of the next fit."""

    def arrange(action):
        learn = KernelClassifier.learn

        def interrupted(*arguments):
            monkeypatch.setattr(KernelClassifier, "learn", learn)
            action()
            return learn(*arguments)

        monkeypatch.setattr(KernelClassifier, "learn", interrupted)

    return arrange


def test_the_pool_is_written_during_a_fit(model, path, during_the_fit, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0)
    during_the_fit(lambda: Model(path).collect(["are you hiring?"]))
    model.forget("refund")
    assert ([one.item for one in model.pool], len(model.classes)) == (["are you hiring?"], 5)


def test_a_change_that_lands_first_is_kept(model, path, sample, during_the_fit):
    during_the_fit(lambda: Model(path).forget("refund", erase=True))
    model.learn([*sample.items, "are you hiring?"], [*sample.labels, "jobs"])
    fresh = Model()
    fresh.learn([*sample.items, "are you hiring?"], [*sample.labels, "jobs"])
    assert [change.action for change in model.history()] == ["learn", "forget", "learn"]
    assert model.predict(sample.test) == fresh.predict(sample.test)


def test_what_is_accepted_is_what_the_proposal_holds_at_the_commit(
    model, proposals, path, during_the_fit
):
    first, dropped = proposals[0], proposals[0].members[0]
    during_the_fit(lambda: Model(path).proposals.drop(first.id, [dropped.number]))
    model.accept(first.id)
    assert {one.item for one in model.examples(first.name)} == set(first.items[1:])

    during_the_fit(Model(path).pool.clear)
    with pytest.raises(NotFoundError):
        model.accept(proposals[1].id)
    assert len(model.history()) == 2


def test_items_collected_during_a_rebuild_get_the_new_vectors(model, path, during_the_fit, sample):
    during_the_fit(lambda: Model(path).collect(sample.traffic))
    model.rebuild(lambda texts: [[len(text), text.count("e"), 1] for text in texts])
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT DISTINCT length(vector) FROM pool").fetchall() == [(6,)]


@pytest.mark.parametrize("last", ["forget", "merge", "learn", "relabel"])
def test_undo_brings_back_the_very_answers_of_a_corrected_fit(sample, monkeypatch, last):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 20)
    model = Model()
    model.learn(sample.items[4:], sample.labels[4:])
    states = [model.predict(sample.test)]
    model.learn(sample.items[:4], sample.labels[:4])
    states.append(model.predict(sample.test))
    model.relabel(sample.items[-1:], sample.labels[0])
    states.append(model.predict(sample.test))
    {
        "forget": lambda: model.forget(examples=sample.items[9:10]),
        "merge": lambda: model.merge(model.classes[:2], into="both"),
        "learn": lambda: model.learn(sample.traffic[:30], ["more"] * 30),
        "relabel": lambda: model.relabel(sample.items[:30], "refund"),
    }[last]()
    for expected in reversed(states):
        model.undo()
        assert model.predict(sample.test) == expected


@pytest.mark.parametrize("options", [{}, {"keep_examples": False}])
def test_a_model_follows_a_file_that_is_moved_into_its_place(model, path, sample, options):
    model.predict(sample.test)
    with Model(new := path.with_name("new.nk"), **options) as other:
        other.learn(sample.items, [label.upper() for label in sample.labels])
        expected = other.predict(sample.test)
    os.replace(new, path)  # noqa: PTH105
    assert model.collect(sample.test) == expected
    assert model.keep_examples == (not options)
    assert len(Model(path).pool) == len(model.pool) > 0


def test_a_wait_for_the_lock_is_mentioned(model, path, monkeypatch, caplog):
    monkeypatch.setattr(database, "QUIET_WAIT", 0)
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.3, other.rollback).start()
        model.rename("refund", "money")
    assert caplog.text.count(f"Waiting for {path}") == 1
