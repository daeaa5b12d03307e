"""An item may have several labels, through the whole loop."""

import json
import random

import pandas as pd
import polars as pl
import pytest

from newkind import InputError, Model


def mixed(sample, texts, count):
    """The texts alone, then pairs of them as one message with both labels."""
    draw = random.Random(0)
    groups = [[text] for text in texts] + [draw.sample(texts, 2) for _ in range(count)]
    return [". Also, ".join(group) for group in groups], [
        sorted({sample.truth[text] for text in group}) for group in groups
    ]


@pytest.fixture
def rows(sample):
    return mixed(sample, sample.items, 120)


@pytest.fixture
def unseen(sample):
    return mixed(sample, [text for text in sample.test if sample.truth[text] in sample.labels], 60)


@pytest.fixture
def tagger(path, rows):
    model = Model(path, multi_label=True)
    model.learn(*rows)
    return model


def test_it_gives_every_label_that_applies_and_none_to_the_rest(tagger, unseen, path):
    result = Model(path).evaluate(*unseen)
    assert min(result.micro_f1, result.macro_f1) > 0.8
    both, neither = tagger.predict(["I forgot my password and I want a refund", "are you hiring?"])
    assert (sorted(both.labels), both.label) == (["login_problem", "refund"], both.labels[0])
    assert (neither.labels, neither.label) == ([], None)
    assert tagger.evaluate().micro_f1 > 0.8


def test_a_plain_model_gives_one_label_or_none_and_refuses_lists(model, path):
    assert [one.labels for one in model.predict(["I want a refund", "any jobs?"])] == [
        ["refund"],
        [],
    ]
    with pytest.raises(InputError, match="multi_label=True"):
        model.learn(["a"], [["refund", "other"]])
    with pytest.raises(InputError, match="started with multi_label=False"):
        Model(path, multi_label=True)


@pytest.mark.parametrize("options", [{"memory": 9}, {"keep_examples": False}])
def test_other_modes_refuse(options):
    with pytest.raises(InputError, match="all examples kept"):
        Model(multi_label=True, **options)


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
def test_an_example_is_an_item_with_all_its_labels(column):
    model = Model(multi_label=True)
    change = model.learn(["late refund", "hello"], column([["late", "refund", "LATE"], []]))
    assert (change.counts["examples"], change.counts["conflicts"]) == (2, 0)
    assert [one.labels for one in model.examples()] == [["late", "refund"], []]


def test_in_steps_equals_at_once_and_undo_is_exact(tagger, rows, unseen, assert_same_answers):
    stepwise = Model(multi_label=True)
    stepwise.learn(rows[0][100:], rows[1][100:])
    before = stepwise.predict(unseen[0])
    stepwise.learn(rows[0][:100], rows[1][:100])
    assert_same_answers(stepwise.predict(unseen[0]), tagger.predict(unseen[0]))
    stepwise.undo()
    assert stepwise.predict(unseen[0]) == before


def test_edits_take_an_example_whole(tagger):
    text = "my parcel is late and broken"
    tagger.learn([text], [["late_delivery", "refund"]], ids=["T-1"])
    tagger.learn([text], [["late_delivery", "damaged_item"]], ids=["T-1"])
    [example] = tagger.examples(search=text)
    assert example.labels == ["damaged_item", "late_delivery"]
    assert tagger.relabel([example.number], ["refund", "new"]).counts == {"examples": 1}
    tagger.merge(["new"], into="login_problem")
    [example] = tagger.examples("refund", search=text)
    assert (example.labels, example.ids) == (["login_problem", "refund"], ["T-1"])
    assert tagger.forget(examples=[example.number]).counts["examples"] == 1
    assert tagger.examples(search=text) == []


def test_a_precision_is_kept_over_the_labels_given(tagger, unseen):
    assert tagger.checks.add(*unseen).counts["checks"] == len(set(unseen[0])) == len(tagger.checks)
    tagger.calibrate(0.9)
    result = tagger.checks.evaluate()
    assert (result.precision > 0.9, result.answered) == (
        True,
        pytest.approx(tagger.promise.answered),
    )
    tagger.rename("refund", "money")
    assert {"money"} == {"money", "refund"} & {
        label for one in tagger.checks for label in one.labels
    }


def test_the_pool_remembers_every_label_and_takes_several(tagger, unseen, tmp_path):
    texts, labels = list(dict.fromkeys(unseen[0])), dict(zip(*unseen, strict=True))
    answers = tagger.collect(texts)
    refunds = [text for text, one in zip(texts, answers, strict=True) if "refund" in one.labels]
    assert [one.item for one in tagger.pool.select(label="refund")] == refunds
    assert {one.label: one.items for one in tagger.pool.traffic_by_class()}["refund"] == len(
        refunds
    )
    assert tagger.pool.traffic()[0][1] == len(texts)
    counts = tagger.pool.label({q.number: labels[q.item] for q in tagger.pool.questions(10)}).counts
    assert (counts["examples"], counts["checks"]) == (8, 2)
    tagger.export(tmp_path / "examples.jsonl")
    written = [json.loads(line) for line in (tmp_path / "examples.jsonl").read_text().splitlines()]
    assert [row["label"] for row in written] == [one.labels for one in tagger.examples()]


def test_an_accepted_item_keeps_the_classes_that_it_had(tagger):
    text = "I forgot my password and want to cancel my subscription"
    assert tagger.collect([text])[0].labels == ["login_problem"]
    tagger.accept(tagger.propose([one.number for one in tagger.pool], "cancel").id)
    assert tagger.examples("cancel")[0].labels == ["cancel", "login_problem"]
