import csv
import io

import pytest

from newkind import Model, read
from newkind.cli import app


def test_the_whole_loop(run, table, sample):
    table("train.csv", ["text", "label"], *zip(sample.items, sample.labels, strict=True))
    table("new.csv", ["ticket", "message"], *enumerate(sample.traffic))
    table("test.csv", ["text", "label"], *((item, sample.truth[item]) for item in sample.test))
    assert "Learned 84 examples" in run("learn", "m.nk", "train.csv").out
    evaluated = run("evaluate", "m.nk", "test.csv", "--json")
    assert evaluated.json["unknown_f1"] > 0.85
    assert "count as unknown: 'cancel_subscription', 'discount_code'" in evaluated.err

    found = run("discover", "m.nk", "new.csv", "--id", "ticket", "--json").json
    assert found[0]["ids"][0] == str(sample.traffic.index(found[0]["items"][0]))
    assert found[0]["items"][0] in run("proposals", "m.nk", found[0]["id"]).out
    run("accept", "m.nk", found[0]["id"], "--name", "mine")
    run("dismiss", "m.nk", found[1]["id"])
    run("accept", "m.nk", "--all")
    assert {"name": "mine", "examples": found[0]["size"]} in run("classes", "m.nk", "--json").json
    answers = run("predict", "m.nk", found[0]["items"][0], found[1]["items"][0], "--json").lines
    assert [answer["label"] for answer in answers] == ["mine", None]


def test_changing_ones_mind(run, model, path, sample):
    run("rename", path, "refund", "money")
    run("merge", path, "money", "payment_declined", "--into", "billing")
    run("relabel", path, "--example", sample.items[0], "--to", "billing")
    run("forget", path, "damaged_item")
    run("threshold", path, "--reject", "5%")
    assert run("threshold", path, "--json").json["reject_share"] == 0.05
    assert "Undid" in run("undo", path).out
    actions = [change["action"] for change in run("history", path, "--json").json]
    assert actions == ["learn", "rename", "merge", "relabel", "forget", "threshold"]
    assert model.sizes == {
        "billing": 29,
        "change_address": 14,
        "late_delivery": 13,
        "login_problem": 14,
    }


def test_upkeep(run, model, proposals, path, tmp_path):
    run("export", path, "nlu.yml")
    assert len(read("nlu.yml").items) == 84
    run("backup", path, "copy.nk")
    run("evaluate", path, "--report", "report.html")
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
    assert len(run("pool", path, "--json").json) == len(model.pool)
    assert run("pool", path, "--expire", 1, "--json").json["deleted"] == 0
    run("pool", path, "--export", "pool.xlsx", "--clear")
    assert (len(model.pool), len(Model("copy.nk").pool)) == (0, 122)
    assert run("prepare", "--json").json["encoders"] == [model.encoder]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["classes"], "late_delivery"),
        (["classes", "refund"], "refund"),
        (["evaluate"], "Macro-F1"),
        (["explain", "my password is wrong"], "Class: login_problem"),
        (["explain", "what a sunset"], "Unknown. Nearest"),
        (["history"], "Learned 84"),
        (["pool"], "T-0"),
        (["proposals"], "subscription"),
        (["threshold"], "unknown below"),
        (["predict", "[bold]my\x1b[2J refund[/]"], "[bold]my [2J refund[/]"),
    ],
)
def test_readable_output(run, proposals, path, arguments, expected):
    assert expected in run(arguments[0], path, *arguments[1:]).out


def test_a_table_keeps_its_rows_and_columns(run, model, path, table):
    rows = [["007", "I want a refund", "x"], ["NA", "", "y"], ["3", "what a sunset", "z"]]
    table("in.csv", ["id", "text", "best"], *rows)
    header, *out = csv.reader(run("predict", path, "--input", "in.csv").out.splitlines())
    assert header == ["id", "text", "best", "predicted_2", "best_2", "confidence_2"]
    assert [row[:4] for row in out] == [[*rows[0], "refund"], [*rows[1], ""], [*rows[2], ""]]
    assert len(run("predict", path, "--input", "in.csv", "--json").lines) == 3
    assert len(model.pool) == 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_predictions_can_be_saved_and_collected(run, model, path, table, suffix):
    table("in.csv", ["text"], ["=refund me my money"], ["what a sunset"])
    run("predict", path, "--input", "in.csv", "--output", f"out.{suffix}", "--collect")
    saved = read(f"out.{suffix}", text="text", label="predicted")
    assert (saved.items, saved.labels) == (["=refund me my money", "what a sunset"], ["refund", ""])
    assert len(model.pool) == 2


def test_an_integer_model_takes_labels_from_csv_and_arguments(run, path, table, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "late parcel", "label": 1}\n')
    run("learn", path, "a.jsonl")
    run(
        "learn",
        path,
        table("b.csv", ["text", "label"], ["refund me", "2"], ["hm", "oos"]),
        "--none",
        "oos",
    )
    run("rename", path, "1", "10")
    assert Model(path).sizes == {2: 1, 10: 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["learn", "model.nk", "missing.csv"], "missing.csv"),
        (["learn", "new.nk", "missing.csv"], "missing.csv"),
        (["learn", "new.nk", "good.csv", "--label", "intent"], "intent"),
        (["learn", "new.nk", "empty.csv"], "no rows"),
        (["learn", "new.nk", "blank.csv"], "blank text"),
        (["learn", "good.csv", "good.csv"], "not a newkind model"),
        (["predict", "mdoel.nk", "hello"], "no model at"),
        (["predict", "model.nk"], "either texts or --input"),
        (["predict", "model.nk", "hello", "--output", "model.nk"], "the model itself"),
        (["discover", "new.nk"], "no model at"),
        (["discover", "model.nk", "good.csv", "missing.csv"], "missing.csv"),
        (["discover", "new.nk", "good.csv", "--time", "label"], "not a time"),
        (["accept", "model.nk", "41"], "no proposal 41"),
        (["dismiss", "model.nk", str(2**70)], "no proposal"),
        (["threshold", "model.nk", "--reject", "lots"], "5%"),
        (["evaluate", "model.nk", "--report", "no/where.html"], "cannot be written"),
        (["demo", "model.nk"], "exists already"),
        (["discover", "model.nk", "--id", "ticket"], "need a file"),
        (["discover", "model.nk", "--grouping", "magic"], "choose from ward, birch"),
        (["evaluate", "model.nk", "--label", "intent"], "need a file"),
        (["sort", "model.nk", ".", "."], "exists already"),
        (["sort", "model.nk", "good.csv", "sorted"], "not a folder"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, model, table, tmp_path, arguments, cause):
    table("good.csv", ["text", "label"], ["hello there", "greeting"])
    table("empty.csv", ["text", "label"])
    table("blank.csv", ["text", "label"], ["", "greeting"])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    error = run(*arguments, status=1).err.splitlines()[-1]
    assert error.startswith("Error: ")
    assert cause in error
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_sorting_copies_files_into_folders_that_any_system_allows(run, model, path, tmp_path):
    model.rename("refund", "../refund?")
    model.rename("login_problem", "NUL")
    texts = {"a/1.txt": "I want a refund", "b/1.txt": "refund me please", "2.txt": "what a sunset"}
    for name, text in (texts | {"3.txt": "I forgot my password"}).items():
        (file := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    assert run("sort", path, "in", "out", "--json").json[0] == {"label": "../refund?", "files": 2}
    copies = {
        file.relative_to(tmp_path / "out").as_posix() for file in tmp_path.glob("out/**/*.txt")
    }
    assert copies == {"_._refund_/1.txt", "_._refund_/1 (2).txt", "_NUL/3.txt", "2.txt"}
    assert len(list(tmp_path.glob("in/**/*.txt"))) == 4


def test_the_demo_measures_and_never_overwrites(run):
    assert "newkind predict demo.nk" in run("demo").out
    result = run("demo", "--json").json
    assert result["model"] == "demo-2.nk"
    assert result["before"]["new classes: unknown"] > 0.85
    assert result["after"]["new classes: answered rightly"] > 0.85
    assert result["after"]["old classes: answered rightly"] > 0.85


def test_help_imports_nothing_heavy(python):
    code = "import sys, newkind.cli; print({'numpy', 'onnxruntime', 'fastapi'} & set(sys.modules))"
    assert python(code).finish().strip() == "set()"


def test_every_command_has_help(run):
    for command in app.registered_commands:
        name = command.name or command.callback.__name__
        assert f"newkind {name}" in run(name, "--help").out
    assert "newkind checks add" in run("checks", "add", "--help").out


def test_a_closed_model_rejects_nothing(run, model, path, table):
    run("learn", path, table("a.csv", ["text", "label"], ["pay me back", "refund"]), "--closed")
    assert run("predict", path, "what a sunset", "--json").json["label"] is not None


@pytest.mark.parametrize("typed", [None, "n", "y"])
def test_many_tiny_classes_are_asked_about(run, path, table, monkeypatch, typed):
    monkeypatch.setattr("newkind.loop.learn.MANY_CLASSES", 10)
    rows = table("a.csv", ["text", "label"], *([f"ticket {n}", f"T-{n}"] for n in range(12)))
    if typed:
        monkeypatch.setattr("sys.stdin", io.StringIO(typed + "\n"))
        for stream in ("stdin", "stderr"):
            monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    assert "--many-classes" in run("learn", path, rows, status=int(typed != "y")).err
    assert path.exists() == (typed == "y")
    run("learn", path, rows, "--many-classes")
    assert len(Model(path).classes) == 12
