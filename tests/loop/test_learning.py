from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from newkind import InputError, Model


def test_it_labels_the_known_and_rejects_the_rest(model, sample):
    answers = dict(zip(sample.test, model.predict(sample.test), strict=True))
    known = [item for item in sample.test if sample.truth[item] in model.classes]
    assert np.mean([answers[item].label == sample.truth[item] for item in known]) > 0.85
    assert np.mean([answers[item].label is None for item in answers.keys() - known]) > 0.85


def test_untidy_rows_are_counted_and_none_is_lost(caplog):
    rows = [
        ("my card is lost", "Lost Card"),
        ("my  card is lost ", "Lost Card"),
        ("card stolen", " lost card "),
        ("where is my parcel", "late"),
        ("where is my parcel", "Lost Card"),
        ("nice weather", None),
        ("no label", ""),
        ("no label either", float("nan")),
        ("  ", "late"),
    ]
    model = Model()
    change = model.learn(*zip(*rows, strict=True))
    assert model.sizes == {"Lost Card": 3, "late": 1}
    assert change.counts == {
        "examples": 5, "new_classes": 2, "no_class": 1, "repeats": 1,
        "blank_items": 1, "empty_labels": 2, "respelled": 1, "conflicts": 1,
    }  # fmt: skip
    assert "where is my parcel" in caplog.text


def test_accents_and_spaces_that_look_alike_are_alike():
    model = Model()
    model.learn(
        ["caf\u00e9 au lait please", "cafe\u0301\u00a0au lait please"], ["caf\u00e9", "CAFE\u0301"]
    )
    assert list(model.sizes.values()) == [1]


def test_learning_the_same_twice_changes_nothing(model, sample, path):
    before = path.read_bytes()
    change = model.learn(sample.items, [label.upper() for label in sample.labels])
    assert (change.number, change.counts["repeats"]) == (None, len(sample.items))
    assert path.read_bytes() == before


def test_an_example_of_no_class_is_rejected_with_its_like(model):
    texts = ["I want a refund on my taxes", "How do I get my tax refund from the government?"]
    assert model.predict(texts)[0].label == "refund"
    model.learn(texts, [None, None])
    assert [answer.label for answer in model.predict(texts)] == [None, None]


def test_a_name_helps_a_class_with_one_example():
    model = Model()
    model.learn(["it is not here yet", "that was wrong"], ["LateDelivery", "billing_error"])
    answers = model.predict(["my parcel is overdue", "you charged me twice"])
    assert [answer.best for answer in answers] == ["LateDelivery", "billing_error"]


@pytest.mark.parametrize("column", [tuple, iter, np.array, pd.Series, pl.Series])
def test_any_kind_of_column_will_do(column):
    model = Model()
    model.learn(column(["my parcel is late", "refund me"]), column([7, 8]))
    [answer] = model.predict(column(["late parcel"]))
    assert (type(answer.label), answer.label) == (int, 7)


def test_gaps_in_a_data_frame_are_blanks():
    model = Model()
    texts = pd.Series(["late", None, "refund", "other"], dtype="string", index=[9, 3, 5, 1])
    model.learn(texts, pd.Series([1, 1, 2, None]))
    assert model.sizes == {1: 1, 2: 1}


def test_examples_keep_their_text_id_and_time():
    model = Model()
    model.learn([" a\x00b\n"], ["x"], ids=["007"], times=["2027-01-31T09:30+01:00"])
    [example] = model.examples()
    assert (example.item, example.id) == (" a\x00b\n", "007")
    assert example.time == datetime(2027, 1, 31, 8, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("items", "labels", "cause"),
    [
        (["a", "b"], ["x"], "2 items but 1 labels"),
        ([], [], "no rows"),
        (["a"], [""], "empty label"),
        ("a text", ["x"], "must be a list"),
        (["a"], pd.DataFrame({"label": ["x"]}), "one column"),
        (["a", 3.5], ["x", "x"], "item 2"),
        (["a", "b"], ["x", 1], "all strings or all integers"),
        (["a"], [1], "all strings or all integers"),
        (["a"], [1.5], "label 1"),
        (["a"], [True], "label 1"),
        (["a"], [2**70], "64-bit"),
        (["a\ud800"], ["x"], "not valid Unicode"),
        (["a" * (2**20 + 1)], ["x"], "limit of 1,048,576"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_changes_nothing(model, path, items, labels, cause):
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        model.learn(items, labels)
    assert path.read_bytes() == before


def test_an_empty_model_and_an_empty_list(model):
    assert model.predict([]) == model.collect([]) == []
    [answer] = Model().predict(["anything"])
    assert (answer.label, answer.best, answer.confidence, answer.ranking) == (None, None, 0, [])


def test_an_unknown_method_is_refused(path):
    with pytest.raises(InputError, match="choose from kernel"):
        Model(path, method="magic")
    assert not path.exists()


def test_a_large_model_learns_in_steps_as_at_once(public):
    items, labels = public("banking77", "test")
    held_out, truths = public("banking77", "dev")
    stepwise, at_once = Model(), Model()
    at_once.learn(items, labels)
    for rows in (slice(0, -120), slice(-120, -40), slice(-40, None)):
        stepwise.learn(items[rows], labels[rows])
    one, other = (model.evaluate(held_out, truths).best_accuracy for model in (stepwise, at_once))
    assert one == pytest.approx(other, abs=0.004)


def test_the_same_id_under_a_new_label_is_a_correction(model):
    text = "my card was charged twice"
    model.learn([text], ["typo"], ids=[7])
    change = model.learn([text], ["refund"], ids=["7"])
    assert (change.counts["corrected"], change.counts["conflicts"]) == (1, 0)
    assert [one.label for one in model.examples(search=text)] == ["refund"]
    assert "typo" not in model.classes
    model.undo()
    assert [(one.label, one.ids) for one in model.examples(search=text)] == [("typo", [7])]


def test_a_correction_moves_only_its_own_ticket(model):
    text = "my card was charged twice"
    model.learn([text] * 2, ["refund"] * 2, ids=[1, 2])
    model.learn([text], ["payment_declined"], ids=[2])
    found = [(one.label, one.ids) for one in model.examples(search=text)]
    assert found == [("refund", [1]), ("payment_declined", [2])]


def test_a_file_with_two_labels_for_an_id_can_be_learned_twice(model):
    rows = ["my card was charged twice"] * 2, ["refund", "payment_declined"]
    model.learn(*rows, ids=[1, 1])
    assert model.learn(*rows, ids=[1, 1]).number is None


def test_closed_classes_reject_nothing_from_the_same_change_on(sample):
    model = Model()
    model.learn(sample.items, sample.labels, closed=True)
    assert None not in [one.label for one in model.predict(sample.test)]
    assert len(model.history()) == 1


def test_a_thousand_classes_of_one_example_need_saying_so():
    model, texts = (
        Model(encoder=lambda texts: [[len(t), 1] for t in texts]),
        [f"row {n}" for n in range(1000)],
    )
    with pytest.raises(InputError, match=r"1,000 new classes.*right column.*many_classes"):
        model.learn(texts, range(1000))
    assert model.learn(texts, range(1000), many_classes=True).counts["new_classes"] == 1000


def test_undoing_the_first_learn_frees_the_kind_and_the_encoder(model, path, drawings):
    model.undo()
    assert (model.kind, model.encoder) == (None, None)
    Model(path, encoder="filters").learn(drawings.items, drawings.labels)
    assert model.kind == "picture"
