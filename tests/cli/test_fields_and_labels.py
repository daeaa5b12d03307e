"""Records and several labels, on the command line and in batches."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newkind import Model, cluster

PARCEL = "my parcel still has not arrived"
COLUMNS = ["--text", "subject", "--text", "body", "--text", "channel"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_columns_are_named_once_and_then_found(run, path, table, tickets):
    file = table(
        "t.csv",
        [*tickets.items[0], "label"],
        *([*one.values(), label] for one, label in zip(tickets.items, tickets.labels, strict=True)),
    )
    assert "'subject', 'body', and labels" in run("learn", "both.nk", file).err
    run("learn", path, file, *COLUMNS)
    model = Model(path)
    assert [one.item for one in model.examples()] == tickets.items

    expected = [round(one.confidence, 4) for one in model.predict(tickets.items)]
    assert [
        float(row["confidence"]) for row in rows_of(run("predict", path, "--input", file).out)
    ] == expected
    frame = pa.Table.from_pylist(tickets.items)
    renamed = frame.rename_columns(["Title", "text", "channel"])
    assert cluster.Predictor(model)(renamed)["confidence"].to_pylist() == expected
    assert cluster.Predictor(model)(frame)["confidence"].to_pylist() == expected
    assert (
        cluster.Predictor(model, list(tickets.items[0]))(frame)["confidence"].to_pylist()
        == expected
    )
    assert run("evaluate", path, file, "--json").json["best_accuracy"] == 1
    Model("both.nk").forget("refund")
    assert run("diff", "both.nk", path, file, "--json").json["item"] in tickets.items

    partial = table("p.csv", ["Body", "other"], [PARCEL, "x"], ["", "y"])
    said = run("predict", path, "--input", partial, "--collect").err
    assert "blank: 'subject', 'channel'" in said
    assert "skipped 1 blank row" in said


def test_a_record_is_an_argument(run, desk, path, tickets):
    fields = ["--field", "subject=Where is it", "--field", f"body={PARCEL}\n\n> a quoted line"]
    assert run("predict", path, *fields, "--json").json["label"] == "late_delivery"
    assert (
        rows_of(run("predict", path, *fields, "--output", "-").out)[0]["subject"] == "Where is it"
    )
    why = run("explain", path, *fields).out
    assert ("read as" in why, PARCEL in why, "quoted" in why) == (True, True, False)
    assert "Read as: " + PARCEL in run("explain", path, f"<p>{PARCEL}</p>").out
    assert "not learned the field 'bdy'" in run("predict", path, "--field", "bdy=x").err
    assert "NAME=VALUE" in run("predict", path, "--field", "body", status=1).err

    first = run("classes", path, tickets.labels[0], "--json").json[0]["item"]
    run("forget", path, "--example", json.dumps(first))
    assert [one.item for one in desk.examples()] == tickets.items[1:]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_gives_the_same_model(run, path, tickets, tagged, suffix):
    with Model(path, multi_label=True) as model:
        model.learn(tickets.items, [[], *tagged.labels[1:]])
        held = [(one.item, one.labels) for one in model.examples()]
    assert " ".join(COLUMNS) in run("export", path, f"out.{suffix}").err
    run("learn", "again.nk", f"out.{suffix}", *COLUMNS, "--multi-label")
    assert [(one.item, one.labels) for one in Model("again.nk").examples()] == held
    assert run("learn", path, f"out.{suffix}", "--json").json["number"] is None


def test_several_labels_need_a_model_that_takes_them(run, path, table, tagged):
    rows = zip(tagged.items, map(json.dumps, tagged.labels), strict=True)
    file = table("t.csv", ["text", "tags"], *rows)
    assert "--multi-label" in run("learn", path, file, status=1).err
    assert not path.exists()
    run("learn", path, file, "--multi-label")
    assert run("evaluate", path, file, "--fail-under", "micro_f1=90%").err.count("no such") == 0


def test_every_label_is_shown_and_written(run, tags, path, tagged):
    text, labels = tagged.items[0], tags.predict(tagged.items[:1])[0].labels
    assert set(labels) == set(tagged.labels[0])
    assert ", ".join(labels) in run("predict", path, text, "--collect").out
    assert f"Also: {labels[1]}" in run("explain", path, text).out
    assert rows_of(run("predict", path, text, "--output", "-").out)[0]["predicted"] == "; ".join(
        labels
    )
    run("predict", path, text, "--output", "out.parquet")
    assert pq.read_table("out.parquet")["predicted"].to_pylist() == [labels]
    assert cluster.Predictor(tags)({"text": [text, text]})["predicted"].tolist() == [labels] * 2

    run("relabel", path, "--example", text, "--to", "refund", "--to", "vip")
    assert [set(one.labels) for one in tags.examples("vip")] == [{"refund", "vip"}]
    assert "vip" in run("classes", path, "refund").out


def test_answers_may_have_several_labels(run, tags, path, table, sample, monkeypatch):
    tags.collect(sample.traffic)
    first, second, *_ = tags.pool.questions(2, 0)
    monkeypatch.setattr("sys.stdin", io.StringIO("1 2\nrefund, brand new\ny\n"))
    run("ask", path, "--count", 2, "--checks", 0)
    one, other = tags.pool.select(limit=2)
    run("correct", path, one.number, "--to", "refund", "--to", "urgent")
    run(
        "ask",
        path,
        "--answers",
        table("a.csv", ["number", "label"], [other.number, "refund; urgent"]),
    )
    held = {example.item: set(example.labels) for example in tags.examples()}
    held |= {check.item: set(check.labels) for check in tags.checks}
    assert held[first.item] == set(first.choices[:2])
    assert held[second.item] == {"refund", "brand new"}
    assert held[one.item] == held[other.item] == {"refund", "urgent"}
