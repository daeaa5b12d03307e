import asyncio
import lzma
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from newkind import InputError, Model, encoders
from newkind.server.batcher import Batcher
from newkind.server.collector import Batch, Collector
from newkind.server.metrics import Metrics


def predict(client, item, **body):
    reply = client.post("/v1/predict", json={"items": [item], **body}, timeout=60)
    return reply.raise_for_status().json()["predictions"][0]


def test_waiting_requests_share_a_batch_and_get_their_own_answers(
    model, sample, assert_same_answers
):
    metrics = Metrics(model)
    collector = Collector(model, metrics, None)
    batcher = Batcher(model, collector, metrics)
    items = sample.traffic[:20]

    async def ask():
        good = [batcher.predict([" ", one], collect=one in items[::2]) for one in items]
        return await asyncio.gather(batcher.predict(["\ud800"]), *good, return_exceptions=True)

    collector.start()
    bad, *answers = asyncio.run(ask())
    collector.stop()
    assert isinstance(bad, InputError)
    assert_same_answers([one.predictions[1] for one in answers], model.predict(items))
    assert b"newkind_batch_items_count 2.0" in metrics.text()
    assert [one.item for one in model.pool] == items[::2]


def test_no_unknown_is_lost_while_classes_are_accepted(client, model, proposals):
    items = [f"what is the capital of country number {n}" for n in range(200)]
    with ThreadPoolExecutor(16) as threads:
        answers = threads.map(lambda item: predict(client, item), items)
        for proposal in proposals:
            client.post("/v1/accept", json={"proposals": [proposal.id]}).raise_for_status()
        unknown = {item for item, one in zip(items, answers, strict=True) if one["label"] is None}
    client.post("/v1/pool/expire", json={"days": 100_000})
    assert len(unknown) > 100
    assert unknown <= {one.item for one in model.pool}


def test_a_change_by_another_process_shows_in_the_next_answer(client, path, python):
    assert predict(client, "my parcel still has not arrived")["label"] == "late_delivery"
    python("from newkind.cli import main; main()", "rename", path, "late_delivery", "late").finish()
    assert predict(client, "my parcel still has not arrived")["label"] == "late"


def test_only_an_unknown_waits_for_a_writer(client, model, path):
    with ThreadPoolExecutor(1) as threads, closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        unknown = threads.submit(predict, client, "what is the capital of Peru")
        assert predict(client, "my parcel still has not arrived")["label"] == "late_delivery"
        assert client.get("/v1/status").json()["pooled"] == 0
        assert not unknown.done()
        writer.rollback()
        assert unknown.result()["label"] is None
        assert model.pool.count(unknown=True) == 1


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_predicting_outlasts_a_lock_and_health_tells_of_it(
    client, model, path, lock, monkeypatch, eventually
):
    monkeypatch.setattr("newkind.server.collector.PATIENCE", 0.2)
    predict(client, "a first text", collect=False)
    with closing(sqlite3.connect(path)) as writer:
        writer.execute(f"BEGIN {lock}")
        assert predict(client, "what is the capital of Peru")["label"] is None
        health = client.get("/health")
        assert (health.status_code, "locked" in health.text) == (503, True)
    eventually(lambda: client.get("/health").is_success)
    assert len(model.pool) == 1


def test_a_writer_that_waits_for_a_reader_holds_up_no_answer(client, path):
    predict(client, "a first text", collect=False)
    with (
        closing(sqlite3.connect(path, isolation_level=None)) as reader,
        ThreadPoolExecutor() as one,
    ):
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM examples").fetchall()
        writing = one.submit(Model(path).collect, ["what is the capital of Peru"])
        for _ in range(20):
            late = predict(client, "my parcel still has not arrived", collect=False)
            assert late["label"] == "late_delivery"
        assert not writing.done()
        reader.rollback()


def test_a_long_request_holds_up_no_short_one(path, sample, serve):
    entered, release = threading.Event(), threading.Event()

    def encode(texts):
        if len(texts) > 500:
            entered.set()
            release.wait(120)
        return encoders.load(encoders.ENGLISH).encode(texts)

    model = Model(path, encoder=encode)
    model.learn(sample.items, sample.labels)
    client = serve(model)
    with ThreadPoolExecutor(1) as threads:
        long = threads.submit(client.post, "/v1/predict", json={"items": ["hello"] * 501})
        assert entered.wait(60)
        assert predict(client, "my parcel still has not arrived")["label"] == "late_delivery"
        assert not long.done()
        release.set()
    assert len(long.result().json()["predictions"]) == 501


def test_items_answered_before_a_rebuild_are_still_pooled(model):
    collector = Collector(model, Metrics(model), None)
    items, ids = ["what is the capital of Peru"], ["T-1"]
    collector.add(Batch(items, ids, [1e9], 0, model.answer(items, ids=ids)), urgent=False)
    model.rebuild(lambda texts: encoders.load(encoders.ENGLISH).encode(texts)[:, :200])
    collector.start()
    collector.stop()
    assert [one.id for one in model.pool] == ["T-1"]


def test_items_wait_for_a_file_that_is_gone(client, model, path, eventually):
    predict(client, "a first text", collect=False)
    model.backup(copy := path.with_name("copy.nk"))
    path.unlink()
    assert predict(client, "what is the capital of Peru")["label"] is None
    health = client.get("/health")
    assert (health.status_code, "deleted" in health.text) == (503, True)
    assert str(path.parent) not in health.text
    copy.replace(path)
    eventually(lambda: client.get("/health").is_success)
    assert len(Model(path).pool) == 1


@pytest.mark.parametrize("mode", [{}, {"keep_examples": False}, {"memory": 30}], ids=str)
def test_a_file_that_is_moved_into_place_is_served_under_load(client, path, sample, mode):
    with Model(new := path.with_name("new.nk"), **mode) as other:
        other.learn(sample.items, [label.upper() for label in sample.labels])
    old_estimate = client.get("/v1/estimate").json()

    def send(number):
        if number == 40:
            new.replace(path)
        is_late = not new.exists()
        return is_late, predict(client, f"what is the capital of country {number}", ids=[number])

    with ThreadPoolExecutor(8) as threads:
        late = {n: one for n, (is_late, one) in enumerate(threads.map(send, range(120))) if is_late}
    assert all(one["best"].isupper() and one["label"] is None for one in late.values())
    assert late.keys() <= {one.id for one in Model(path).pool}
    status = client.get("/v1/status").json()
    assert status | mode == status
    assert client.get("/v1/estimate").json() != old_estimate
    assert client.get("/health").is_success


def test_a_model_of_pictures_can_take_the_place_of_one_of_texts(client, path, drawings):
    with Model(new := path.with_name("new.nk"), encoder="filters") as other:
        other.learn(drawings.items, drawings.labels)
    predict(client, "my parcel still has not arrived")  # it may be waiting still
    new.replace(path)
    assert client.post("/", content=drawings.items[0].read_bytes()).json()[0]["label"] == "ball"
    client.post("/v1/pool/expire", json={"days": 100_000})
    assert client.get("/health").is_success
    assert client.post("/v1/predict", json={"items": ["a text"]}).status_code == 422


def test_a_file_of_an_older_format_can_be_moved_into_place(client, path):
    frozen = Path(__file__).parents[1] / "store" / "frozen" / "1" / "text.nk.xz"
    (new := path.with_name("new.nk")).write_bytes(lzma.decompress(frozen.read_bytes()))
    new.replace(path)
    before = client.get("/v1/status").json()["pooled"]
    prediction = predict(client, "what is the capital of Peru", ids=["late"])
    assert prediction["best"] in Model(path).classes
    assert len(Model(path).pool) == before + 1
