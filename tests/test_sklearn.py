import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from newkind.sklearn import NewkindClassifier


@parametrize_with_checks([NewkindClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_vectors_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), NewkindClassifier())
    assert cross_val_score(pipeline, *load_digits(return_X_y=True), cv=3).min() > 0.93


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, pd.DataFrame])
def test_texts_in_cross_validation(sample, column):
    scores = cross_val_score(NewkindClassifier(), column(sample.items), sample.labels, cv=2)
    assert scores.min() > 0.9


def test_it_answers_as_a_model_does(model, sample):
    classifier = NewkindClassifier(unknown_label="?").fit(sample.items, sample.labels)
    restored = pickle.loads(pickle.dumps(classifier))
    expected = [answer.label or "?" for answer in model.predict(sample.test)]
    assert restored.predict(sample.test).tolist() == expected


def test_partial_fit_takes_new_classes(sample):
    at_once = NewkindClassifier().fit(sample.items, sample.labels)
    stepwise = NewkindClassifier().partial_fit(sample.items[40:], sample.labels[40:])
    stepwise.partial_fit(sample.items[:40], sample.labels[:40])
    assert stepwise.classes_.tolist() == sorted(set(sample.labels))
    assert stepwise.predict_proba(sample.test) == pytest.approx(at_once.predict_proba(sample.test))


def test_a_class_that_is_only_announced_has_no_chance():
    classifier = NewkindClassifier().partial_fit(np.eye(2), [-1, 5], classes=[-1, 3, 5])
    assert classifier.predict_proba(np.eye(2)).round().tolist() == [[1, 0, 0], [0, 0, 1]]


def test_the_unknown_label_may_be_of_another_type_but_not_a_class():
    classifier = NewkindClassifier(unknown_label="unknown").fit(np.eye(3)[:2], [-1, 5])
    assert classifier.predict(np.eye(3)).tolist() == [-1, 5, "unknown"]
    with pytest.raises(ValueError, match="also a class"):
        NewkindClassifier(unknown_label=-1).fit(np.eye(2), [-1, 5])


@pytest.mark.parametrize("table", [list, pd.DataFrame, pl.DataFrame])
def test_a_frame_with_text_is_records(sample, table):
    """The label is the topic and the desk together, so neither column is enough."""
    records = [{"body": text, "desk": row % 2} for row, text in enumerate(sample.items)]
    labels = [f"{label} {row % 2}" for row, label in enumerate(sample.labels)]
    classifier = pickle.loads(pickle.dumps(NewkindClassifier().fit(table(records), labels)))
    asked = [{"body": "I want my money back", "desk": desk} for desk in (0, 1)]
    assert classifier.predict(table(asked)).tolist() == ["refund 0", "refund 1"]
    for lacking in (["I want my money back"], table([{"body": "I want my money back"}])):
        assert classifier.predict(lacking)[0].startswith("refund")
    assert len(classifier.predict(table([{"body": None, "desk": None}]))) == 1
