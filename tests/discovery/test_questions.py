import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind import encoders
from newkind.arrays import unit
from newkind.discovery.questions import choose
from newkind.encoders.encoded import Encoded


def blobs(count, classes, spread=0.15):
    truth = np.arange(count) % classes
    noise = np.random.default_rng(0).normal(0, spread, (count, 24))
    return Encoded(unit((np.eye(24)[truth] + noise).astype(np.float32))), truth


@pytest.mark.parametrize("known", [0, 1, 4])
def test_each_missing_class_gets_a_question(known):
    items, truth = blobs(3000, 10)
    scores = np.exp(3 * (items.vectors[:, :known] - 1))
    assert set(truth[choose(items, scores, 0.2, 10 - known)]) == set(range(known, 10))


def test_doubtful_items_are_asked_about():
    items, _ = blobs(3000, 2)
    doubtful = np.arange(3000) < 600
    scores = np.column_stack([np.where(doubtful, 0.5, 0.9), np.full(3000, 0.4)])
    assert doubtful[choose(items, scores, 0.2, 20)].all()


def test_what_was_dismissed_is_not_asked_about_again():
    items, truth = blobs(400, 4)
    dismissed = items[np.flatnonzero(truth == 0)[:10]]
    rows = choose(items[40:], np.zeros((360, 0), np.float32), np.inf, 3, dismissed)
    assert set(truth[40:][rows]) == {1, 2, 3}


def test_a_flood_takes_one_question(sample):
    names = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo", "Gil"]
    copies = [f"Dear {names[n % 7]}, we have received your ticket {n}." for n in range(70)]
    texts = sample.traffic + copies * 30
    distinct = encoders.load(encoders.ENGLISH).encode(sample.traffic + copies)
    items = Encoded(np.vstack([distinct, *[distinct[-70:]] * 29]), texts)
    rows = choose(items, np.zeros((len(texts), 0), np.float32), np.inf, 30)
    assert len(rows) == 30
    assert (rows >= len(sample.traffic)).sum() == 1


@pytest.mark.filterwarnings("error")
@settings(max_examples=30)
@given(st.integers(0, 40), st.integers(0, 3), st.integers(0, 60), st.sampled_from([0, 1]))
def test_as_many_different_items_as_were_wanted_or_exist(size, classes, count, spread):
    items, truth = blobs(size, 5, spread)
    rows = choose(items, items.vectors[:, :classes], 0.5, count)
    different = np.arange(size) if spread else truth
    assert len(rows) == len(set(different[rows])) == min(count, len(set(different)))


def test_more_questions_than_one_round_of_candidates_holds():
    items, _ = blobs(2000, 5, spread=1)
    assert len(set(choose(items, items.vectors[:, :3], 0.5, 1200))) == 1200
