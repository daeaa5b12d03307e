import csv
import io

import pyarrow.parquet as pq

from newkind import Model


def test_every_command_takes_pictures(run, table, drawings):
    folder, ball = drawings.folder, drawings.test[0]
    assert "Learned 40" in run("learn", "m.nk", folder / "learn", "--encoder", "filters").out
    assert run("predict", "m.nk", ball, "--json").json["best"] == "ball"
    assert str(ball) in run("predict", "m.nk", ball).out
    assert run("evaluate", "m.nk", folder / "test", "--json").json["best_accuracy"] == 1
    run("evaluate", "m.nk", "--report", "report.html")
    assert "/learn/ball/" in run("explain", "m.nk", ball).out
    assert run("classes", "m.nk", "ball", "--json").json[0]["item"] == str(drawings.items[0])

    found = run("discover", "m.nk", folder / "traffic", "--json").json
    assert all(f"/{one['name']}/" in one["items"][0] for one in found)
    assert found[0]["items"][0] in run("proposals", "m.nk", found[0]["id"]).out
    assert run("pool", "m.nk", "--json").json[0]["item"] == str(drawings.traffic[0])
    run("pool", "m.nk", "--export", "pool.csv")
    run("accept", "m.nk", found[0]["id"])
    assert "1 example" in run("forget", "m.nk", "--example", drawings.items[0]).out

    run("export", "m.nk", "kept.parquet")
    run("predict", "m.nk", "--input", "kept.parquet", "--output", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written["image"] == pq.read_table("kept.parquet")["image"]
    assert written["best"] == written["label"]
    for source, first in [("kept.parquet", drawings.items[1]), (folder / "test", ball)]:
        rows = csv.DictReader(io.StringIO(run("predict", "m.nk", "--input", source).out))
        assert next(rows)["image"] == str(first)

    texts = table("texts.csv", ["text", "label"], ["hello", "greeting"])
    assert "for pictures, and cannot take texts" in run("learn", "m.nk", texts, status=1).err
    assert "picture gone.png" in run("predict", "m.nk", "gone.png", status=1).err


def test_modes_are_flags_of_learn(run, table, sample):
    table("train.csv", ["text", "label"], *zip(sample.items, sample.labels, strict=True))
    run("learn", "few.nk", "train.csv", "--memory", 12)
    assert len(Model("few.nk").examples()) == 12
    run("learn", "none.nk", "train.csv", "--no-keep-examples")
    assert sum(one["examples"] for one in run("classes", "none.nk", "--json").json) == 84
    assert "only sums" in run("undo", "none.nk", status=1).err
    assert "was started with" in run("learn", "few.nk", "train.csv", "--memory", 9, status=1).err
