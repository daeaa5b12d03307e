import json
import re

import numpy as np
import pytest

from newkind import InputError, Model
from newkind.evaluation.metrics import Outcome, evaluate
from newkind.results import Prediction


def test_figures_on_rows_that_can_be_checked_by_hand():
    rows = [("a", "a", 0.9), ("a", "b", 0.8), ("b", "b", 0.7), ("b", None, 0.2), (None, None, 0.3)]
    outcomes = [
        Outcome(row, "", [truth] if truth else [], Prediction(label, label or "b", 0.75, score))
        for row, (truth, label, score) in enumerate(rows)
    ]
    result = evaluate(outcomes, 0.5, estimated=False, skipped=0)
    assert (result.accuracy, result.best_accuracy, result.known_rejected) == (0.6, 0.75, 0.25)
    assert [one.f1 for one in result.classes] == pytest.approx([2 / 3, 1 / 2, 2 / 3])
    assert (result.known_f1, result.unknown_f1) == pytest.approx((7 / 12, 2 / 3))
    assert (result.auroc, result.mcc) == pytest.approx((0.75, 3 / 24**0.5))
    assert result.calibration_error == pytest.approx(0.75 - 3 / 5)  # the unknown row is wrong
    assert (result.answered, result.precision) == pytest.approx((3 / 5, 2 / 3))
    assert result.precision_interval == pytest.approx((0.208, 0.939), abs=1e-3)
    assert [one.row for one in result.wrong] == [1, 3]


def test_several_labels_are_counted_pair_by_pair():
    def outcome(truths, labels):
        chances = np.array([0.9 if "a" in labels else 0.1, 0.85 if "b" in labels else 0], "f4")
        first = labels[0] if labels else None
        made = Prediction(first, first or "a", chances.max(), 1, "ab", chances, labels[1:])
        return Outcome(1, "", list(truths), made)

    rows = [("ab", "ab"), ("a", "ab"), ("ab", "a"), ("b", ""), ("b", "a")]
    result = evaluate(
        [outcome(*row) for row in rows], 0.5, estimated=True, skipped=0, multi_label=True
    )
    assert (result.accuracy, result.answered, result.precision) == (1 / 5, 4 / 5, 4 / 6)
    assert result.micro_f1 == 2 * 4 / (6 + 7)
    assert result.macro_f1 == pytest.approx((6 / 7 + 2 / 6) / 2)
    assert [(one.truth, one.predicted, one.rows) for one in result.confusions] == [
        ("b", None, 2),
        (None, "b", 1),
        ("b", "a", 1),
    ]
    assert [one.truths for one in result.mislabelled] == [["b"], ["a"]]
    assert result.headlines[0] == ("Micro-F1", "61.5%")
    assert "<td>a<td>a, b<td>" in result.html()


def test_the_curve_answers_the_surest_rows_first_and_keeps_ties_together():
    rows = [("a", 0.5), ("b", 0.75), ("a", 0.75), ("a", 1.0), (None, 0.25)]
    outcomes = [
        Outcome(1, "", [truth] if truth else [], Prediction(None, "a", sure, 0))
        for truth, sure in rows
    ]
    result = evaluate(outcomes, 0.5, estimated=False, skipped=0)
    points = [(one.confidence, one.answered, one.precision) for one in result.curve]
    assert points == [(1, 0.2, 1), (0.75, 0.6, 2 / 3), (0.5, 0.8, 0.75), (0.25, 1, 0.6)]
    assert (result.answered, result.precision, result.precision_interval) == (0, None, None)
    assert ("Precision of the surest 80%", "75.0% (30.1% to 95.4%)") in result.headlines
    assert result.as_json()["curve"][-1]["precision"] == 0.6
    assert "30.1% to 95.4%" in result.html()


def test_labels_that_the_model_lacks_count_as_unknown(model, sample):
    result = model.evaluate(sample.test, [sample.truth[item].upper() for item in sample.test])
    assert (result.classes[-1].label, result.classes[-1].rows) == (None, 24)
    assert result.auroc > 0.95
    assert json.loads(json.dumps(result.as_json(), allow_nan=False))["rows"] == 72


def test_an_estimate_points_at_a_mislabelled_example(model):
    model.learn(["I forgot my password and cannot log in"], ["refund"])
    result = model.evaluate()
    assert result.mislabelled[0].item == "I forgot my password and cannot log in"
    assert len(result.mislabelled) <= 2
    assert 0.9 < result.best_accuracy < 1
    assert result.auroc is None


def test_the_report_stands_alone_and_shows_texts_as_text(model):
    html = model.evaluate(["<script>alert(1)</script>", "refund me"], ["refund", "<b>"]).html()
    assert "&lt;script&gt;alert(1)" in html
    assert html.count("<svg") == 3
    assert not re.search(r"<script|<link|src=|https?:", html)


def test_nothing_to_evaluate_is_an_error(model):
    with pytest.raises(InputError, match="no class"):
        Model().evaluate()
    with pytest.raises(InputError, match="no row with a label"):
        model.evaluate(["a"], [""])


def test_explain_shows_the_words_and_examples_behind_an_answer(model):
    why = model.explain("Hello there, I forgot my password today")
    assert why.prediction.label == why.examples[0][0].label == "login_problem"
    assert max(why.words, key=lambda pair: pair[1])[0] == "password"
    assert why.prediction.score >= why.threshold


def test_explain_shows_how_near_an_unknown_came(model):
    why = model.explain("What is the capital of Peru? " * 300)
    assert why.prediction.label is None
    assert why.prediction.score < why.threshold == model.threshold
    assert 2 <= len(why.words) <= 40


def test_the_report_shows_wrong_pictures_as_thumbnails(drawings):
    labels = ["bars", *drawings.labels[1:]]
    with Model(encoder="filters") as model:
        model.learn(drawings.items, labels)
        estimate, test = model.evaluate(), model.evaluate(drawings.test[:1], ["bars"])
        assert "data:image/jpeg" in estimate.html()
    assert test.html().count("data:image/jpeg") == 1
    assert "IMG_0.png" in estimate.html()  # the model is closed, so only the name is left
