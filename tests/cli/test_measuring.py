"""Checks, calibrating, questions, the pool's memory, drift, and looking before a change."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from newkind import Model, read

PARCEL, REFUND = "my parcel still has not arrived", "I want my money back for this order"


@pytest.fixture
def labelled(table, sample):
    return table("test.csv", ["text", "label"], *((one, sample.truth[one]) for one in sample.test))


def test_checks_go_in_are_measured_and_come_out(run, model, path, labelled, sample):
    sizes = model.sizes
    run("checks", "add", path, labelled)
    first, *rest = run("checks", "list", path, "--json").json
    assert [one["item"] for one in (first, *rest)] == sample.test
    assert sample.test[-1] in run("checks", "list", path, "--search", sample.test[-1]).out
    on_checks = run("checks", "evaluate", path, "--json").json
    assert on_checks["accuracy"] == run("evaluate", path, labelled, "--json").json["accuracy"]
    assert "checks" in run("forget", path, "refund", "--dry-run").out

    run("checks", "remove", path, first["number"], "--check", sample.test[1])
    run("checks", "export", path, "checks.csv")
    assert (read("checks.csv").items, model.sizes) == (sample.test[2:], sizes)


def test_calibrating_to_a_precision(run, model, path, labelled):
    run("checks", "add", path, labelled)
    said = run("calibrate", path, "--precision", "80%", "--class", "refund=0.99").out
    assert (model.promise.precision, model.promise.classes) == (0.8, {"refund": 0.99})
    assert "more checks" in said
    assert "precision takes" in run("explain", path, PARCEL).out
    assert "80%" in run("threshold", path).out


def test_a_floor_decides_the_exit_status(run, model, path, labelled):
    run("evaluate", path, labelled, "--fail-under", "50%", "--fail-under", "auroc=0.5")
    failed = run("evaluate", path, labelled, "--fail-under", "macro_f1=100%", "--json", status=3)
    assert f"macro_f1 is {failed.json['macro_f1']:.2%}" in failed.err
    assert "cannot be measured" in run("evaluate", path, "--fail-under", "auroc=0", status=3).err


def test_diff_lists_the_labels_that_differ(run, model, path, table):
    model.backup("old.nk")
    model.forget("refund")
    rows = table("in.csv", ["text"], [PARCEL], [REFUND])
    [line] = run("diff", "old.nk", path, rows, "--json").lines
    assert (line["row"], line["item"], line["old"]["label"]) == (2, REFUND, "refund")
    shown = run("diff", "old.nk", path, rows)
    assert (REFUND in shown.out, "1 of 2 rows differ" in shown.err) == (True, True)
    assert run("diff", path, path, rows).out == ""


def test_a_dry_run_tells_and_changes_no_file(run, model, proposals, path, labelled, table, sample):
    model.checks.add(sample.test[:3], [sample.truth[one] for one in sample.test[:3]])
    pooled, proposal = proposals[0].members[0].number, proposals[0].id
    answers = table("answers.csv", ["number", "label"], [pooled, "refund"])
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    for arguments in [
        ["learn", path, labelled],
        ["learn", "new.nk", labelled],
        ["describe", path, "gift_card"],
        ["discover", path],
        ["accept", path, proposal],
        ["dismiss", path, proposal],
        ["ask", path, "--answers", answers],
        ["correct", path, pooled, "--to-none"],
        ["checks", "add", path, labelled],
        ["checks", "remove", path, "--check", sample.test[0], "--erase"],
        ["calibrate", path],
        ["threshold", path, "--reject", "5%"],
        ["rename", path, "refund", "money"],
        ["merge", path, "refund", "late_delivery", "--into", "trouble"],
        ["relabel", path, "--number", 1, "--to-none"],
        ["forget", path, "refund", "--erase"],
        ["undo", path],
        ["pool", path, "--clear"],
        ["rebuild", path, "--encoder", model.encoder],
    ]:
        done = run(*arguments, "--dry-run")
        assert done.out, arguments
        assert "nothing was changed" in done.err
        assert {file: file.read_bytes() for file in path.parent.iterdir()} == before, arguments


def test_a_model_starts_from_names(run, path, table, tmp_path):
    (tmp_path / "names.txt").write_text("question\n\nrefund=wants money back\n")
    run("describe", path, "--input", "names.txt")
    rows = table("more.csv", ["Name", "Description"], ["late", "a parcel has not arrived"])
    run("describe", path, "--input", rows)
    run("describe", path, "login=forgot the password", "discount")
    assert Model(path).classes == ["discount", "late", "login", "question", "refund"]
    lines = run("predict", path, PARCEL, REFUND, "--json").lines
    assert [one["best"] for one in lines] == ["late", "refund"]


def labels_of(model):
    return {one.item: one.label for one in [*model.examples(), *model.checks]}


def test_questions_in_the_terminal(run, model, proposals, path, monkeypatch):
    asked = run("ask", path, "--count", 7, "--json").json
    typed = ["2", "REFUND", "-", "", "tpyo", "n", "gifts", "y", "q"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    before = labels_of(model)
    assert asked[5]["item"] in run("ask", path, "--count", 7).err
    given = {0: asked[0]["choices"][1], 1: "refund", 2: None, 4: "gifts"}
    assert labels_of(model) == before | {asked[n]["item"]: label for n, label in given.items()}


def test_answers_outlast_ctrl_c(run, model, proposals, path, monkeypatch):
    class Interrupted(io.StringIO):
        def readline(self):
            if not (line := super().readline()):
                raise KeyboardInterrupt
            return line

    first = run("ask", path, "--json").json[0]
    monkeypatch.setattr("sys.stdin", Interrupted("refund\n"))
    run("ask", path, status=130)
    assert labels_of(model)[first["item"]] == "refund"


def test_questions_go_out_in_a_file_and_come_back(run, model, proposals, path, table, sample):
    run("ask", path, "--export", "out.csv", "--count", 10, "--checks", "50%")
    assert "no question is answered" in run("ask", path, "--answers", "out.csv", status=1).err
    rows = list(csv.DictReader(io.StringIO((path.parent / "out.csv").read_text("utf-8-sig"))))
    given = {row["text"]: sample.truth[row["text"]] for row in rows[1:]}
    filled = ((row | {"label": given.get(row["text"], "")}).values() for row in rows)
    before = labels_of(model)
    run("ask", path, "--answers", table("back.csv", rows[0], *filled))
    assert labels_of(model) == before | given
    assert 0 < len(model.checks) < len(given)


def test_what_went_to_a_class_yesterday_is_found_and_corrected(run, model, path, sample):
    yesterday = datetime.now(UTC) - timedelta(days=1)
    made = model.collect(sample.traffic, times=[yesterday] * len(sample.traffic))
    model.collect([REFUND])
    found = run("pool", path, "--class", "refund", "--day", "yesterday", "--least-sure", "--json")
    expected = sorted(one.confidence for one in made if one.label == "refund")
    assert [one["confidence"] for one in found.json] == pytest.approx(expected, abs=1e-3)
    [today] = run("pool", path, "--search", "MONEY BACK", "--day", "today", "--json").json
    assert today["revision"] == model.revision
    run("correct", path, today["number"], "--to", "money")
    assert [one.item for one in model.examples("money")] == [REFUND]


def test_traffic_and_status_show_drift(run, model, path, sample):
    assert "Nothing" in run("traffic", path).err
    week_ago = datetime.now(UTC) - timedelta(days=8)
    model.collect([PARCEL] * 100, ids=range(100), times=[week_ago] * 100)
    model.collect(sample.traffic)
    old, *new = run("traffic", path, "--json").json
    assert (old["day"], old["label"], old["items"]) == (str(week_ago.date()), "late_delivery", 100)
    assert run("traffic", path, "--days", 1, "--json").json == new
    assert "(unknown)" in run("traffic", path).out
    said = run("status", path).out
    assert "late_delivery" in said
    assert "`newkind " in said
    printed = run("status", path, "--json")
    assert (printed.json["lines"], "()" in printed.out) == (said.splitlines(), False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pool", "model.nk", "--class", "refund", "--clear"], "whole pool"),
        (["pool", "model.nk", "--day", "monday"], "yesterday"),
        (["pool", "model.nk", "--since", "monday"], "not a time"),
        (["pool", "model.nk", "--class", "refnud"], "refnud"),
        (["correct", "model.nk", "1"], "--to"),
        (["calibrate", "model.nk", "--precision", "95"], "precision"),
        (["calibrate", "model.nk", "--class", "refund"], "CLASS=SHARE"),
        (["evaluate", "model.nk", "--fail-under", "90"], "90%"),
        (["evaluate", "model.nk", "--fail-under", "f2=1"], "macro_f1"),
        (["checks", "evaluate", "model.nk"], "check"),
        (["checks", "remove", "model.nk"], "--check"),
        (["describe", "new.nk", "--input", "gone.txt"], "gone.txt"),
        (["ask", "model.nk", "--answers", "twice.csv"], "two different labels"),
        (["diff", "model.nk", "gone.nk", "twice.csv"], "no model at"),
    ],
)
def test_a_mistake_gets_one_line(run, path, table, arguments, cause):
    with Model(path) as model:
        model.learn([REFUND, PARCEL], ["refund", "late"])
    table("twice.csv", ["number", "label"], [1, "refund"], [1, "late"])
    error = run(*arguments, status=1).err.splitlines()[-1]
    assert error.startswith("Error: ")
    assert cause in error
