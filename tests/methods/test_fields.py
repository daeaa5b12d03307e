"""How much each field of a record counts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind.arrays import from_arrays, to_arrays, unit
from newkind.encoders.encoded import Encoded
from newkind.encoders.parts import say
from newkind.items.cleaning import digest
from newkind.methods import TrainingSet
from newkind.methods.base import one_hot
from newkind.methods.kernel import KernelClassifier, full_fit
from newkind.methods.kernel.ridge import ExactFit
from newkind.methods.kernel.similarity import Similarity

TOPICS = dict(zip("abcdefgh", np.random.default_rng(0).normal(size=(8, 96)), strict=True))


def encode(texts):
    """A text lies near the topic of its first letter."""
    noise = [np.random.default_rng([0, *text.encode()]).normal(size=96) for text in texts]
    vectors = [0.8 * one + TOPICS.get(text[:1], 0) for one, text in zip(noise, texts, strict=True)]
    return unit(np.array(vectors, "f4")).astype("f2").astype("f4")


def tickets(seed, count, topics="ab"):
    """The class is the subject's topic and the desk together. The other fields tell nothing."""
    random = np.random.default_rng(seed)

    def words(length):
        return "".join(random.choice(list("ijklmnopqrstuvwxyz "), length)) + "z"

    topic, desk = random.integers(len(topics), size=count), random.integers(2, size=count)
    records = [
        {
            "subject": topics[topic[row]] + words(30),
            "log": random.choice(list("efgh")) + words(200),
            "desk": ("north of the river", "south of the river")[desk[row]],
            "channel": str(random.choice(["phone", "mail", "web"])),
            "id": f"{random.integers(1 << 60):x}-1",
        }
        for row in range(count)
    ]
    return records, 2 * topic + desk


def training(records, columns):
    rows, classes = np.arange(len(records)), np.arange(columns.max() + 1)
    return TrainingSet(Encoded.of(records, encode), rows, columns, classes, digests=rows)


def without(records, *names):
    return [{name: text for name, text in one.items() if name not in names} for one in records]


def predicted(learned, records):
    scores = learned.scores(Encoded.of(records, encode))
    return scores.argmax(axis=1), scores.max(axis=1) >= learned.calibration.threshold


@pytest.fixture(scope="module")
def learned():
    return KernelClassifier.learn(training(*tickets(0, 160)))


def test_ids_dates_and_amounts_have_no_say():
    texts = ["2027-01-04 10:00", "f81d4fae-7dec", "$12.50", "order 1234", "注文1234が届かない"]
    assert list(map(say, texts)) == [0, 0, 0, 5, 21]


def test_it_learns_which_fields_count(learned):
    records, columns = tickets(1, 200)
    assert np.mean(predicted(learned, records)[0] == columns) > 0.97
    weights = learned.field_weights
    assert sum(weights.values()) == pytest.approx(1)
    assert min(weights["subject"], weights["desk"]) > 0.3
    assert weights["log"] + weights["channel"] + weights["id"] < 0.1
    assert np.mean(learned.held_out.scores.argmax(axis=1) == learned.held_out.class_indices) > 0.97


def test_a_familiar_category_makes_no_item_known(learned):
    records, _ = tickets(1, 200, "cd")
    assert predicted(learned, records)[1].mean() < 0.05
    assert not predicted(learned, without(records, "subject", "log", "id"))[1].any()


@pytest.mark.parametrize(
    "alter",
    [
        lambda records: without(records, "desk", "channel"),
        lambda records: without(records, "log", "id"),
        lambda records: [one | {"desk": "abroad", "sent": "2027-01-04"} for one in records],
        lambda records: [one["subject"] for one in records],
    ],
)
def test_a_missing_field_or_a_new_value_is_no_reason_to_reject(learned, alter):
    records, columns = tickets(1, 200)
    best, known = predicted(learned, alter(records))
    assert known.mean() > predicted(learned, records)[1].mean() - 0.03
    assert np.mean(best // 2 == columns // 2) > 0.97


def test_one_of_two_texts_that_both_tell_is_enough():
    def pairs(seed):
        (one, columns), (other, _) = tickets(seed, 200), tickets(seed + 9, 200)
        bodies = [a["subject"][0] + b["log"][1:40] for a, b in zip(one, other, strict=True)]
        records = [{"subject": a["subject"], "body": b} for a, b in zip(one, bodies, strict=True)]
        return records, columns // 2

    learned, (records, _) = KernelClassifier.learn(training(*pairs(0))), pairs(1)
    whole, halved = (predicted(learned, one)[1] for one in (records, without(records, "body")))
    assert halved.mean() > whole.mean() - 0.1


def test_a_variants_held_out_score_equals_fitting_again_without_its_example():
    records, columns = tickets(0, 12)
    items, altered = (Encoded.of(one, encode) for one in (records, without(records, "log")))
    targets, similarity = one_hot(columns, 4), Similarity(0.3)
    scores = ExactFit(items, targets, similarity, 0.1).leave_one_out_as(altered)
    expected = ExactFit(items[1:], targets[1:], similarity, 0.1).expansion(altered[:1])
    assert scores[:1] == pytest.approx(expected, abs=2e-3)


def test_a_model_holds_texts_and_records_and_each_is_scored_as_it_is_alone():
    records, columns = tickets(0, 120)
    mixed = [one if row % 2 else one["subject"] for row, one in enumerate(records)]
    learned = KernelClassifier.learn(training(mixed, columns))
    stored = from_arrays(KernelClassifier, to_arrays(learned))
    alone = np.vstack([stored.scores(Encoded.of([one], encode)) for one in mixed[:6]])
    assert learned.scores(Encoded.of(mixed[:6], encode)) == pytest.approx(alone, abs=1e-3)


def test_a_large_model_of_records_takes_a_new_class_by_a_correction(monkeypatch):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 50)
    (records, columns), (new, _) = tickets(0, 120), tickets(1, 10, "c")
    first = KernelClassifier.learn(training(records, columns))
    more = training(records + new, np.append(columns, [4] * 10))
    grown = KernelClassifier.learn(more, first)
    assert grown.base is first.base
    assert np.mean(predicted(grown, tickets(2, 50, "c")[0])[0] == 4) > 0.95
    records, columns = tickets(3, 100)
    assert np.mean(predicted(grown, records)[0] == columns) > 0.95
    again = KernelClassifier.learn(more, None, grown.recipe())
    np.testing.assert_equal(to_arrays(again), to_arrays(grown))


VALUES = st.sampled_from(
    ["a", "?", "42", "b is a longer text than most", "a longer text too", "注文"]
)
ITEMS = VALUES | st.dictionaries(st.sampled_from(["x", "y", ""]), VALUES, min_size=1)


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(ITEMS, st.integers(-1, 2)), min_size=1, max_size=30), ITEMS, st.booleans()
)
@pytest.mark.filterwarnings("error")
def test_any_examples_give_finite_scores(rows, item, multi_label):
    items, columns = [item, *(one for one, _ in rows)], np.array([0, *(n for _, n in rows)])
    present, indices = np.unique(np.append(columns, -1), return_inverse=True)
    examples = replace(
        training(items, indices[:-1] - 1),
        digests=np.array(list(map(digest, items))),
        multi_label=multi_label,
    )
    learned = KernelClassifier.learn(examples)
    scores = learned.scores(Encoded.of([item, {"z": "?"}, ""], encode))
    assert scores.shape == (3, len(present) - 1)
    assert scores[0].max() >= learned.calibration.threshold
    assert np.isfinite(learned.calibration.confidences(scores)).all()
    assert np.isfinite(learned.hold_out_all(examples).scores).all()
    assert sum(learned.field_weights.values()) in (0, pytest.approx(1))
