"""What the pool remembers, the questions that it asks, and the drift that it shows."""

import csv
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind import InputError, Model, NotFoundError


def test_the_pool_remembers_what_was_answered(model, sample):
    days = ["2026-03-01", "2026-03-02"] * (len(sample.test) // 2)
    answers, revision = model.collect(sample.test, times=days), model.revision
    model.merge(["refund"], into="money")
    found = model.pool.select(
        label="money", since=date(2026, 3, 2), until="2026-03-03", least_sure_first=True
    )
    expected = [
        (a.confidence, t)
        for a, t in zip(answers[1::2], sample.test[1::2], strict=True)
        if a.label == "refund"
    ]
    assert [(one.confidence, one.item) for one in found] == sorted(expected) != []
    assert {(one.label, one.best, one.revision) for one in found} == {("money", "money", revision)}
    assert [one.item for one in model.pool.select(search=sample.test[0].upper())] == sample.test[:1]

    counts = Counter(
        (day, "money" if a.label == "refund" else a.label)
        for day, a in zip(days, answers, strict=True)
    )
    assert {(str(one.day), one.label): one.items for one in model.pool.traffic_by_class()} == counts


def test_a_pooled_item_is_corrected_by_its_number(model):
    model.collect(["I was refunded twice"], ids=["T-1"])
    [pooled] = model.pool
    model.pool.label({pooled.number: "overpaid"}, learn=True)
    assert [(one.item, one.ids) for one in model.examples("overpaid")] == [(pooled.item, ["T-1"])]
    with pytest.raises(NotFoundError, match="labelled already"):
        model.pool.label({pooled.number: "refund"})
    model.undo()
    assert list(model.pool) == [pooled]


@pytest.mark.parametrize("how", ["label", "learn", "check"])
def test_an_answered_question_is_not_asked_again(model, sample, how):
    model.collect(sample.traffic * 2, ids=range(2 * len(sample.traffic)))
    asked = model.pool.questions(10)
    items = [one.item for one in asked]
    assert (len(set(items)), sum(one.check for one in asked)) == (10, 2)
    assert [one.best for one in asked] == [one.best for one in model.predict(items)]
    labels = [sample.truth[item] for item in items]
    if how == "label":
        change = model.pool.label({one.number: sample.truth[one.item] for one in asked})
        assert (change.counts["examples"], change.counts["checks"]) == (8, 2)
        assert {one.item for one in model.checks} == {one.item for one in asked if one.check}
    else:
        (model.learn if how == "learn" else model.checks.add)(items, labels)
    assert not set(items) & {one.item for one in model.pool.questions(200)}


def test_which_items_become_checks_does_not_depend_on_the_model(model, sample):
    blank = Model()
    for one in (model, blank):
        one.collect(sample.traffic)
    drawn = [[q.item for q in one.pool.questions(15, checks=1)] for one in (model, blank)]
    assert drawn[0] == drawn[1] != []
    assert not any(one.check for one in model.pool.questions(200, checks=0))


def test_a_pool_of_unknowns_alone_gives_no_checks(sample):
    model = Model(keep_examples=False)
    model.collect(sample.traffic)
    assert [one.check for one in model.pool.questions(10)] == [False] * 10
    with pytest.raises(InputError, match="cannot draw a fair sample"):
        model.pool.questions(10, checks=1)


def test_questions_go_out_as_a_table(model, sample, tmp_path):
    assert model.pool.questions() == []
    model.collect(sample.traffic)
    assert model.pool.export_questions(tmp_path / "ask.csv", 6) == 6
    with (tmp_path / "ask.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(int(row["number"]), row["text"], row["label"]) for row in csv.DictReader(file)]
    assert rows == [(one.number, one.item, "") for one in model.pool.questions(6)]


def test_status_says_what_moved_and_what_to_do(model, sample):
    assert "Next: let it see real traffic" in str(model.status())
    usual = [item for item in sample.test if sample.truth[item] in model.classes]
    refunds = [item for item in usual if sample.truth[item] == "refund"]
    now = datetime.now(UTC)
    for days, items in ((16, usual * 3), (9, usual * 3)):
        model.collect(items, times=[now - timedelta(days=days)] * len(items))
    assert (model.status().week.items, model.status().moves) == (3 * len(usual), [])
    model.collect(usual * 3 + refunds * 8)
    status = model.status()
    assert [(one.label, one.now > 2 * one.before) for one in status.moves] == [("refund", True)]
    assert "add 200 checks" in str(status)


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(["collect", "accept", "undo", "forget", "discover", "clear"]), max_size=8
    )
)
def test_the_counts_are_those_of_the_rows(sample, steps):
    model = Model(encoder=lambda texts: [[len(t), *map(t.count, "aeiou")] for t in texts])
    model.learn(sample.items[::6], sample.labels[::6])
    for step in ["collect", *steps]:
        numbers = [one.number for one in model.pool][:4]
        if step == "collect":
            model.collect(sample.traffic[:20])
        elif step == "accept" and numbers:
            model.pool.label(dict.fromkeys(numbers, "new"), learn=True)
        elif step == "forget" and numbers:
            model.forget(pooled=numbers)
        elif step == "undo" and [one.state for one in model.history()].count("undoable") > 1:
            model.undo()
        elif step in ("discover", "clear"):
            model.discover() if step == "discover" else model.pool.clear()
        for unknown in (True, False):
            assert model.pool.count(unknown=unknown) == len(model.pool.select(unknown=unknown))
