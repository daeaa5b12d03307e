"""Known items stay known, whatever the classes' sizes; and classes from names."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from newkind import InputError, Model, encoders
from newkind.arrays import unit
from newkind.encoders.encoded import Encoded
from newkind.loop.names import encode_names
from newkind.methods import TrainingSet, threshold
from newkind.methods.kernel import KernelClassifier, full_fit, ridge
from newkind.methods.sums import Sums, SumsClassifier
from newkind.sklearn import NewkindClassifier

WIDTH = 64
COPIES, TIGHT, LOOSE = 0.05, 0.6, 1.0
UNRELATED = ["who won the football last night", "a recipe for onion soup", "why do cats purr"]


def drawn(sizes, spreads, seed=0, width=WIDTH):
    """Shuffled items around one centre for each class, as a model stores them."""
    random = np.random.default_rng(seed)
    class_indices = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = np.random.default_rng(99).normal(size=(len(sizes), width))
    noise = np.take(spreads, class_indices)[:, None] * random.normal(size=(sum(sizes), width))
    vectors = unit((centres[class_indices] + noise).astype("f4"))
    return Encoded(vectors.astype("f2").astype("f4")), class_indices


def training(items, class_indices):
    classes = np.arange(class_indices.max() + 1)
    return TrainingSet(items, np.arange(len(items)), class_indices, classes)


def known(classifier, items):
    return classifier.scores(items).max(axis=1) >= classifier.calibration.threshold


def classes_of(sizes):
    one = st.tuples(st.sampled_from(sizes), st.sampled_from([COPIES, TIGHT, LOOSE]))
    return st.lists(one, min_size=1, max_size=8).filter(lambda all: sum(n for n, _ in all) < 5500)


@settings(max_examples=20)
@given(classes_of([1, 2, 10, 50, 300, 5000]))
@example([(5000, TIGHT), *[(10, TIGHT)] * 6])
@example([(5000, LOOSE), (1, TIGHT), (200, COPIES)])
@example([(1000, LOOSE), (300, LOOSE), *[(1, TIGHT)] * 6])
@example([(200, COPIES), *[(20, LOOSE)] * 7])
def test_every_example_is_known_and_so_are_most_items_of_a_large_class(classes):
    sizes, spreads = zip(*classes, strict=True)
    examples, class_indices = drawn(sizes, spreads)
    with patch.object(ridge, "MOST_CENTRES", 512):  # for speed, and it is the harder case
        learned = KernelClassifier.learn(training(examples, class_indices))
    assert known(learned, examples).all()

    items, truths = drawn([200] * len(sizes), spreads, seed=1)
    for index, (size, spread) in enumerate(classes):
        if spread == COPIES or size >= 300:
            assert known(learned, items)[truths == index].mean() >= (
                1 if spread == COPIES else 0.75
            )
    unrelated = Encoded(unit(np.random.default_rng(2).normal(size=(200, WIDTH)).astype("f4")))
    assert known(learned, unrelated).mean() < 0.2


@pytest.mark.parametrize("classes", [[(1000, LOOSE), *[(5, TIGHT)] * 6], [(500, COPIES), (9, 1)]])
def test_sums_know_their_examples_whatever_the_sizes(classes):
    sizes, spreads = zip(*classes, strict=True)
    examples, class_indices = drawn(sizes, spreads, width=2048)
    learned = SumsClassifier.solve(Sums.of([(examples, class_indices)]), np.arange(len(sizes)))
    assert known(learned, examples).all()
    assert threshold.rejected_share(learned, learned.calibration.threshold) is None


@pytest.mark.parametrize("keep_examples", [True, False])
def test_a_flood_of_auto_replies_is_known_and_costs_the_others_little(sample, keep_examples):
    replies = [
        f"Auto-reply: we got your request #{4801 + 37 * n}. Please wait." for n in range(220)
    ]
    tests = [item for item in sample.test if sample.truth[item] in sample.labels]
    model = Model(keep_examples=keep_examples)

    def right():
        return np.mean(
            [p.label == sample.truth[t] for t, p in zip(tests, model.predict(tests), strict=True)]
        )

    model.learn(sample.items, sample.labels)
    before = right()
    model.learn(replies[:200], ["auto_reply"] * 200)
    assert {one.label for one in model.predict(replies)} == {"auto_reply"}
    assert right() >= before - 0.05
    assert not any(one.label for one in model.predict(UNRELATED))


def test_a_large_class_that_comes_as_a_correction_is_known():
    spreads = [TIGHT] * 250 + [1.5]
    examples, class_indices = drawn([9] * 250 + [200], spreads)
    old = np.flatnonzero(class_indices < 250)
    first = KernelClassifier.learn(
        TrainingSet(examples[old], old, class_indices[old], np.arange(250))
    )
    grown = KernelClassifier.learn(training(examples, class_indices), first)
    assert grown.base is first.base
    assert known(grown, drawn([0] * 250 + [200], spreads, seed=1)[0]).mean() > 0.85


def test_overlapping_classes_are_not_rejected_for_overlapping():
    def overlapping(seed):
        random, class_indices = np.random.default_rng(seed), np.arange(300) % 3
        common, *own = np.random.default_rng(99).normal(size=(4, WIDTH))
        points = common + 0.2 * np.array(own)[class_indices] + random.normal(size=(300, WIDTH))
        return Encoded(unit(points.astype("f4"))), class_indices

    learned = KernelClassifier.learn(training(*overlapping(0)))
    assert known(learned, overlapping(1)[0]).mean() > 0.85


@pytest.mark.parametrize("size", [10, 100])
def test_a_reject_share_holds_on_new_items(size):
    spreads = [LOOSE] * 20
    learned = KernelClassifier.learn(training(*drawn([size] * 20, spreads)))
    tops = learned.scores(drawn([100] * 20, spreads, seed=1)[0]).max(axis=1)
    assert np.mean(tops < threshold.for_share(learned, 0.2)) == pytest.approx(0.2, abs=0.08)
    own = learned.calibration.threshold
    assert threshold.rejected_share(learned, own) == pytest.approx(np.mean(tops < own), abs=0.06)


def test_a_reject_share_is_refused_with_one_example_a_class(sample):
    labels, items = zip(*dict(zip(sample.labels, sample.items, strict=True)).items(), strict=True)
    model = Model()
    model.learn(items, labels)
    with pytest.raises(InputError, match="two or more examples"):
        model.set_reject_share(0.1)
    with pytest.raises(InputError, match="two or more examples"):
        NewkindClassifier(reject_share=0.1).fit(items, labels)
    model.set_reject_share(0)
    assert all(one.label for one in model.predict(UNRELATED))


def encoded(texts):
    return Encoded(encoders.load(encoders.ENGLISH).encode(texts), texts)


def described(sample, sizes, descriptions=None):
    """All the sample's classes are described, and each has so many of its examples."""
    labels = sorted(set(sample.labels))
    by_class = [np.flatnonzero(np.equal(sample.labels, label)) for label in labels]
    rows = np.concatenate([own[:size] for own, size in zip(by_class, sizes, strict=True)])
    return labels, TrainingSet(
        encoded([sample.items[row] for row in rows]),
        rows,
        np.array([labels.index(sample.labels[row]) for row in rows], int),
        np.arange(len(labels)),
        lambda: encode_names(labels, encoders.load(encoders.ENGLISH), descriptions or {}),
        described=np.ones(len(labels), bool),
    )


def share_right(classifier, labels, sample, wanted):
    tests = [item for item in sample.test if sample.truth[item] in wanted]
    best = np.take(labels, classifier.scores(encoded(tests)).argmax(axis=1))
    return np.mean(known(classifier, encoded(tests)) & (best == [sample.truth[t] for t in tests]))


@pytest.mark.parametrize("sizes", [[0] * 6, [1, 0, 0, 0, 0, 0], [20, 0, 0, 0, 0, 0], [1] * 6])
def test_names_predict_with_no_examples_or_a_few(sample, sizes):
    labels, start = described(sample, sizes)
    learned = KernelClassifier.learn(start)
    assert share_right(learned, labels, sample, labels) >= 0.5
    assert not known(learned, encoded(UNRELATED)).any()


def test_a_description_counts_beside_the_name(sample):
    labels, start = described(sample, [0] * 6, {sample.labels[0]: "wants a recipe for soup"})
    learned = KernelClassifier.learn(start)
    assert known(learned, encoded(UNRELATED)).tolist() == [False, True, False]
    assert labels[learned.scores(encoded(UNRELATED))[1].argmax()] == sample.labels[0]


def test_a_described_class_is_predicted_in_a_large_model(sample, monkeypatch):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 50)
    labels, whole = described(sample, [20] * 5 + [0])
    whole = replace(whole, described=np.arange(6) == 5)
    before = KernelClassifier.learn(replace(whole, classes=np.arange(5), described=None))
    for previous in (None, before):
        learned = KernelClassifier.learn(whole, previous)
        assert share_right(learned, labels, sample, labels[5:]) >= 0.5
        assert share_right(learned, labels, sample, labels[:5]) >= 0.8
        again = KernelClassifier.learn(whole, None, learned.recipe())
        assert np.array_equal(again.scores(whole.items), learned.scores(whole.items))
    assert learned.base is before.base
