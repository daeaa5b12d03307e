"""Many files in one process, and on a real Dask cluster of two worker processes on loopback."""

import json
import os
import pickle
import shutil
import socket
import sys
import threading
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock

from newkind import InputError, Model, NewkindError, cluster
from newkind.batch import tables
from newkind.batch.predict import predict_files
from newkind.batch.workers import connect
from newkind.encoders.function import PROBE
from newkind.formats import table as reading
from newkind.loop import encoding

KEPT = {"id": "ticket", "time": "sent"}


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    environment = os.environ.copy()
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client
    os.environ.clear()  # Dask sets its workers' thread limits in this process too
    os.environ.update(environment)


def write(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), file)
    else:
        pd.DataFrame(rows).to_csv(file, index=False)
    return file


def split(folder, texts, count, **columns):
    """Parquet and CSV files in turn, in two subfolders that use the same names."""
    rows = [
        {"ticket": f"T-{n}", "sent": f"2027-01-0{1 + n % 3}", "text": text}
        | {name: values[n] for name, values in columns.items()}
        for n, text in enumerate(texts)
    ]
    half, size = count // 2, -(-len(rows) // count)
    return [
        write(
            folder / f"day={n // half}" / f"{n % half}.{'csv' if n % 2 else 'parquet'}",
            rows[n * size : (n + 1) * size],
        )
        for n in range(count)
    ]


@pytest.fixture
def traffic(tmp_path, sample):
    split(tmp_path / "in", [*sample.traffic, "", sample.items[0]], 4)
    (tmp_path / "in" / "_SUCCESS").touch()
    return tmp_path / "in"


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def assert_same_pool(there, here):
    """Models that learned apart have other revisions, and a confidence's last digits depend on
    how many threads summed it."""
    for one, other in zip(there.pool, here.pool, strict=True):
        assert replace(one, revision=other.revision, confidence=other.confidence) == other
        assert one.confidence == pytest.approx(other.confidence, abs=1e-5)


def copy_of(model, file):
    model.backup(file)
    return Model(file)


def hashing():
    """A quick encoder. Being local, it is pickled whole, as a user's own in a script would be."""

    def encode(texts):
        vectors = np.zeros((len(texts), 64))
        for vector, text in zip(vectors, texts, strict=True):
            np.add.at(vector, [zlib.crc32(word.encode()) % 64 for word in text.split()], 1)
        return vectors

    return encode


# In one process


def test_each_file_is_answered_as_if_alone(model, traffic, tmp_path):
    totals = cluster.predict(model, traffic, tmp_path / "out")
    written = contents(tmp_path / "out")
    assert written.keys() == contents(traffic).keys() - {"_SUCCESS"}
    alone = []
    for name, content in written.items():
        target = tmp_path / Path(name).name
        alone.append(cluster.predict(model, traffic / name, target))
        assert target.read_bytes() == content
    assert totals == cluster.Totals(4, sum(t.rows for t in alone), sum(t.unknown for t in alone))
    assert len(model.pool) == 0


def test_the_command_takes_patterns_whoever_expands_them(run, model, path, traffic):
    files = sorted(traffic.glob("*/*"))
    printed = run("predict", path, "--input", "in/*/*", "--output", "ours")
    run("predict", path, "--input", *files, "--output", "shells")
    assert contents("ours") == contents("shells") != {}
    assert printed.err.count("Texts are in 'text'") == 1
    assert "rows of 4 files" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "in"], "need --output FOLDER"),
        (["--input", "in", "--output", "all.csv"], "need a folder"),
        (["--input", "in", "--output", "in"], "over an input"),
        (["--input", "in", "--input", "in", "--output", "out"], "twice"),
        (["--input", "in/*.txt", "--output", "out"], "no file matches"),
        (["--input", "-", "--output", "out/"], "no name"),
        (["--input", "in", "--input", "typo.csv", "--collect"], "typo.csv"),
        (["--input", "in", "--collect", "--id", "typo"], "typo"),
        (["hello", "--scheduler", "anywhere"], "files of --input"),
    ],
)
def test_a_mistake_is_found_before_any_work(run, model, path, traffic, arguments, message):
    before = contents(path.parent)
    assert message in run("predict", path, *arguments, status=1).err
    assert contents(path.parent) == before


def test_parts_have_one_schema_even_where_all_is_unknown(sample, tmp_path):
    model = Model(encoder=hashing())
    model.learn(sample.items, [sorted(set(sample.labels)).index(one) for one in sample.labels])
    write(tmp_path / "in" / "0.parquet", [{"text": ""}])
    write(tmp_path / "in" / "1.parquet", [{"text": sample.items[0]}])
    cluster.predict(model, tmp_path / "in", tmp_path / "out")
    expected = [None, model.predict(sample.items[:1])[0].best]
    assert pq.read_table(tmp_path / "out")["best"].to_pylist() == expected


def test_the_learn_command_keeps_ids_and_times(run, sample, tmp_path):
    split(tmp_path / "in", sample.items, 2, label=sample.labels)
    run("learn", "m.nk", "in", "--id", "ticket", "--time", "sent")
    kept = {one.item: (one.id, one.time.day) for one in Model("m.nk").examples()}
    assert kept == {item: (f"T-{n}", 1 + n % 3) for n, item in enumerate(sample.items)}


# The callable


def test_a_predictor_answers_any_kind_of_batch(model, sample):
    texts = [*sample.test, None]
    model.set_reject_share(0.4)
    expected = [tables.cells(one, several=False) for one in model.predict(texts)]
    predictor, rows = cluster.Predictor(model, "body"), {"body": texts, "best": texts}
    model.forget(model.classes[0])
    answered = [
        predictor(pa.table(rows)),
        pa.Table.from_batches(predictor(iter(pa.table(rows).to_batches(max_chunksize=7)))),
        pa.Table.from_pandas(predictor(pd.DataFrame(rows, index=range(5, 5 + len(texts))))),
        pa.table(predictor({name: np.array(cells) for name, cells in rows.items()})),
    ]
    for table in answered:
        assert table["best"].to_pylist() == texts
        assert table["predicted_2"].to_pylist() == [label for label, _, _ in expected]
        assert table["confidence_2"].to_pylist() == pytest.approx(
            [c for *_, c in expected], abs=2e-4
        )
    assert predictor(pa.table(rows)[:0]).schema == answered[0].schema
    with pytest.raises(InputError, match="no column 'body'; give Predictor one of 'text'"):
        predictor({"text": texts})


@pytest.mark.parametrize(
    "options",
    [
        {"keep_examples": False},
        {"method": "opencml", "settings": {"epochs": 1}},
        {"method": "negotiated", "settings": {"epochs": 1}},
    ],
)
def test_a_replica_answers_as_its_model_in_any_mode(sample, options):
    if "method" in options:
        pytest.importorskip("torch")
    model = Model(**options)
    model.learn(sample.items, sample.labels)
    model.merge(model.classes[:2], into="both")
    replica = pickle.loads(pickle.dumps(model.replica()))
    assert replica.predict(sample.test[:10]) == model.predict(sample.test[:10])


def test_a_pickled_predictor_holds_no_item_and_needs_no_file(model, path, sample, python):
    model.collect(sample.traffic, ids=["secret-id"] * len(sample.traffic))
    pickled = pickle.dumps(cluster.Predictor(model))
    private = [*sample.items, *sample.traffic, "secret-id"]
    assert [text for text in private if text.encode() in pickled] == []

    expected = [one.label for one in model.predict(sample.test)]
    model.close()
    path.write_bytes(pickled)
    code = """if True:
        import json, pickle, sys
        from newkind.loop.replica import _load
        for _ in range(3):  # as Spark does, for each task
            predictor = pickle.loads(open(sys.argv[1], "rb").read())
            labels = predictor({"text": sys.argv[2:]})["predicted"].tolist()
        print(json.dumps([labels, _load.cache_info().misses]))"""
    assert json.loads(python(code, path, *sample.test).finish()) == [expected, 1]


# On Dask


def test_workers_write_the_same_files_and_fill_the_same_pool(client, model, traffic, tmp_path):
    twin = copy_of(model, tmp_path / "twin.nk")
    totals = cluster.collect(model, traffic, tmp_path / "here", **KEPT)
    assert cluster.collect(twin, traffic, tmp_path / "there", client=client, **KEPT) == totals
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert_same_pool(twin, model)
    assert [one.revision for one in twin.pool] == [one.revision for one in model.pool]
    assert twin.pool.traffic() == model.pool.traffic()
    found = [[proposal.as_json() for proposal in one.discover()] for one in (twin, model)]
    assert found[0] == found[1] != []


def test_the_commands_give_the_same_with_a_scheduler(client, run, sample, traffic, monkeypatch):
    usual = reading.ROWS_A_BATCH
    monkeypatch.setattr(reading, "ROWS_A_BATCH", 16)
    monkeypatch.setattr(encoding, "ITEMS_A_TASK", {"text": 16})
    split(traffic.with_name("examples"), sample.items, 2, label=sample.labels)
    one_file, kept = "in/day=0/1.csv", ["--id", "ticket", "--time", "sent"]

    def session(name, *options):
        model = f"{name}.nk"
        printed = [
            run("learn", model, "examples", *kept, *options),
            run("predict", model, "--input", one_file, *options),
            run("predict", model, "--input", one_file, "--json", *options),
            run("discover", model, "in", "--json", *kept, *options),
        ]
        with monkeypatch.context() as whole_files:  # which workers cut into batches themselves
            whole_files.setattr(reading, "ROWS_A_BATCH", usual)
            printed += [run("predict", model, "--input", "in/*/*.csv", "--output", name, *options)]
        return printed, contents(name), Model(model).examples()

    assert session("there", "--scheduler", client.scheduler.address) == session("here")
    assert_same_pool(Model("there.nk"), Model("here.nk"))


def test_the_first_pictures_choose_the_encoder_once(client, drawings, tmp_path):
    for part, pictures in enumerate([drawings.items[:12], drawings.traffic[:4], drawings.test[:4]]):
        rows = [{"image": one.read_bytes(), "label": one.parent.name} for one in pictures]
        write(tmp_path / "in" / f"{part}.parquet", rows)
    here = Model(tmp_path / "here.nk", encoder="filters")
    cluster.collect(here, tmp_path / "in", client=client)
    assert len(here.pool) == 20

    there = copy_of(here, tmp_path / "there.nk")
    cluster.learn(here, tmp_path / "in")
    cluster.learn(there, tmp_path / "in", client=client)
    assert there.predict(drawings.test) == here.predict(drawings.test)


def test_workers_find_pictures_that_are_named_from_here(client, run, drawings, tmp_path):
    shutil.copytree(drawings.folder / "test", tmp_path / "photos")  # the workers start elsewhere

    def session(model, *options):
        learned = run("learn", model, "photos", "--encoder", "filters", *options)
        return learned.out, run("predict", model, "--input", "photos", *options).out

    assert session("there.nk", "--scheduler", client.scheduler.address) == session("here.nk")


def test_a_bad_row_is_named_and_leaves_no_half_file(client, model, traffic, tmp_path):
    write(traffic / "day=1" / "0.parquet", [{"text": "hello", "sent": "noon"}])
    with pytest.raises(InputError, match=r"0\.parquet: time 1: noon is not a time"):
        cluster.collect(model, traffic, tmp_path / "out", client=client, time="sent")
    assert contents(tmp_path / "out").keys() == {"day=0/0.parquet", "day=0/1.csv"}


def test_workers_are_fed_across_files_but_only_so_far_ahead(client, model, sample, tmp_path):
    files = split(tmp_path / "in", sample.traffic[:48], 24)
    opened, ahead = [], []

    class Watched(tables.Reading):
        def open(self, source):
            opened.append(source)
            return super().open(source)

        def check(self, source):
            pass

    def show(prediction):
        ahead.append(len(opened) - len(ahead) // 2)

    with connect(client, None) as pair:
        predict_files(model, files, Watched(), collect=True, show=show, workers=pair)
    assert len(model.pool) == 48
    assert ahead[0] == max(ahead) == 6


def test_a_fault_read_ahead_costs_no_earlier_file(client, model, traffic, tmp_path):
    (traffic / "day=1" / "1.csv").write_text("text,n\n" + "hello there,1\n" * 2000 + "a,b,c\n")
    write(traffic / "day=0" / "1.csv", {"text": []})
    with pytest.raises(InputError, match=r"1\.csv, line 2002: has 3 cells"):
        cluster.collect(model, traffic, tmp_path / "out", client=client)
    written = contents(tmp_path / "out")
    assert written.keys() == {"day=0/0.parquet", "day=0/1.csv", "day=1/0.parquet"}
    assert written["day=0/1.csv"] == b"text,predicted,best,confidence\r\n"


def test_a_killed_runs_drafts_are_swept_but_not_a_live_ones(client, model, traffic, tmp_path):
    for name in ("killed", "live"):
        write(tmp_path / "out" / f".newkind-{name}" / "0.csv", [{"text": "private"}])
    with FileLock(tmp_path / "out" / ".newkind-live" / "lock"):
        cluster.predict(model, traffic, tmp_path / "out", client=client)
    assert [one.name for one in (tmp_path / "out").glob(".*")] == [".newkind-live"]


def test_what_cannot_be_used_is_explained(client, model, traffic, monkeypatch):
    monkeypatch.setattr("newkind.batch.dask.PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(NewkindError, match="cannot reach a Dask scheduler"):
            cluster.collect(model, traffic, client=address)
    with pytest.raises(NewkindError, match="unknown address scheme"):
        cluster.collect(model, traffic, client="typo://127.0.0.1:0")
    with client.cluster.get_client() as gone:
        pass
    with pytest.raises(NewkindError, match="its scheduler is gone"):
        cluster.collect(model, traffic, client=gone)
    with pytest.raises(NewkindError, match="not a LocalCluster"):
        cluster.collect(model, traffic, client=client.cluster)
    with pytest.raises(InputError, match="give it to Model"):
        cluster.collect(model, traffic, device="cuda")
    lock, encode = threading.Lock(), hashing()
    bound = Model(encoder=lambda texts: lock and encode(texts))
    with pytest.raises(NewkindError, match="cannot be sent to workers"):
        cluster.collect(bound, traffic, client=client)


def test_a_missing_extra_gives_the_command(model, traffic, monkeypatch):
    monkeypatch.delitem(sys.modules, "newkind.batch.dask", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[dask\]"'):
        cluster.collect(model, traffic, client="tcp://127.0.0.1:0")


def test_a_killed_worker_loses_and_doubles_no_row(client, sample, tmp_path):
    """It dies in the middle of a file that it has begun to write."""
    killed, loads, encode, parent = tmp_path / "killed", tmp_path / "loads", hashing(), os.getpid()
    count = reading.ROWS_A_BATCH + 10  # so that one batch has been written

    def fatal(texts):
        if texts == [PROBE]:  # which each load encodes
            with loads.open("a") as file:
                file.write(f"{os.getpid()}\n")
        if os.getpid() != parent and f"row {count - 1}" in texts and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), 9)
        return encode(texts)

    files = split(tmp_path / "in", sample.traffic, 8)
    write(files[3], [{"ticket": n, "sent": "2027-01-09", "text": f"row {n}"} for n in range(count)])
    here, there = Model(encoder=encode), Model(encoder=fatal)
    for model in (here, there):
        model.learn(sample.items, sample.labels)
    totals = cluster.collect(here, files, tmp_path / "here", **KEPT)
    loads.unlink()
    there.replica().predict([])  # one load, to compare the workers' with

    assert cluster.collect(there, files, tmp_path / "there", client=client, **KEPT) == totals
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert_same_pool(there, here)
    assert sum(items for _, items, _ in there.pool.traffic()) == totals.rows
    loaded = Counter(loads.read_text().split())
    assert killed.read_text() in loaded
    assert len(loaded) > 2
    assert set(loaded.values()) == {loaded[str(parent)]}


def test_workers_take_records_and_give_several_labels(client, tmp_path, tickets, tagged):
    rows = [
        item | {"tags": "; ".join(tags)}
        for item, tags in zip(tickets.items, tagged.labels, strict=True)
    ]
    files = [write(tmp_path / "in" / f"{n}.parquet", rows[n::2]) for n in range(2)]
    model = Model(multi_label=True)
    cluster.learn(model, files, client=client, text=list(tickets.items[0]))
    assert (model.fields, "urgent" in model.classes) == (list(tickets.items[0]), True)
    cluster.predict(model, files, tmp_path / "out", client=client)
    predicted = pq.read_table(tmp_path / "out" / "0.parquet")["predicted"].to_pylist()
    assert predicted == [one.labels for one in model.predict(tickets.items[::2])]
