"""Several labels an item, with the same ridge."""

from dataclasses import replace

import numpy as np
import pytest

from newkind.arrays import from_arrays, to_arrays, unit
from newkind.encoders.encoded import Encoded
from newkind.evaluation.confidence import calibration_error
from newkind.methods import NO_CLASS, Names, TrainingSet, parameters
from newkind.methods.kernel import KernelClassifier, full_fit, ridge
from newkind.methods.traffic import calibrate_to_checks

TOPICS = unit(np.random.default_rng(0).normal(size=(12, 64)).astype("f4"))


def mixtures(seed, count, shares=(0.25,) * 6, noise=0.1):
    """Items that are the sum of their classes' topics."""
    random = np.random.default_rng(seed)
    truths = random.random((count, len(shares))) < shares
    vectors = truths @ TOPICS[: len(shares)] + noise * random.normal(size=(count, 64))
    return Encoded(unit(vectors.astype("f4")).astype("f2").astype("f4")), truths


def rows_of(items, truths, seed=0):
    """As a model stores them: a row for each item and class."""
    owners, columns = np.nonzero(np.c_[~truths.any(axis=1), truths])
    numbers, classes = np.random.default_rng(seed).permutation(len(owners)), truths.shape[1]
    return TrainingSet(
        items[owners], numbers, columns - 1, np.arange(classes), digests=owners, multi_label=True
    )


def given(learned, items, calibration=None):
    calibration = calibration or learned.calibration
    return calibration.given(learned.scores(items), calibration.threshold)


def micro_f1(labels, truths):
    return 2 * (labels & truths).sum() / (labels.sum() + truths.sum())


def test_an_items_rows_become_one_with_all_its_classes():
    rows = TrainingSet(
        Encoded(np.eye(3, dtype="f4")[[0, 0, 1, 2]]),
        np.array([7, 5, 9, 8]),
        np.array([0, 1, 0, NO_CLASS]),
        np.arange(2),
        digests=np.array([-4, -4, 2, 3]),
        multi_label=True,
    ).by_item()
    assert rows.numbers.tolist() == [5, 9, 8]
    assert rows.class_indices.tolist() == [1, 0, NO_CLASS]
    assert rows.targets.toarray().tolist() == [[1, 1], [1, 0], [0, 0]]
    assert rows.items[:].vectors.tolist() == np.eye(3).tolist()


def test_scores_and_held_out_scores_equal_the_plain_solution():
    (examples, truths), (items, _) = mixtures(0, 40), mixtures(1, 9)
    training = rows_of(examples, truths)
    learned = KernelClassifier.learn(training)

    def plain(rows, others):
        def kernel(these):
            return np.exp(parameters.SEVERAL.falloff * (these @ examples.vectors[rows].T - 1))

        system = kernel(examples.vectors[rows]) + parameters.SEVERAL.ridge * np.eye(len(rows))
        return kernel(others.vectors) @ np.linalg.solve(system, truths[rows]) * learned.gains

    assert learned.scores(items) == pytest.approx(plain(np.arange(40), items), abs=2e-3)
    held_out = learned.hold_out_all(training)
    assert np.array_equal(held_out.truths, truths)
    assert held_out.scores[:1] == pytest.approx(plain(np.arange(1, 40), examples[:1]), abs=2e-3)
    assert learned.held_out.scores == pytest.approx(held_out.scores, abs=1e-4)


@pytest.mark.parametrize("most_centres", [4096, 100])
def test_the_threshold_sets_itself_and_confidences_hold(monkeypatch, most_centres):
    monkeypatch.setattr(ridge, "MOST_CENTRES", most_centres)
    learned = KernelClassifier.learn(rows_of(*mixtures(0, 300, noise=0.25)))
    items, truths = mixtures(1, 1000, noise=0.25)
    scores = learned.scores(items)
    best = max(micro_f1(scores >= one, truths) for one in np.linspace(0, 1, 51))
    assert micro_f1(given(learned, items), truths) > best - 0.01
    pairs = learned.calibration.candidates(scores)
    assert calibration_error(learned.calibration.confidences(scores)[pairs], truths[pairs]) < 0.04


def test_a_class_that_nearly_all_have_is_not_given_to_unrelated_items():
    learned = KernelClassifier.learn(rows_of(*mixtures(0, 200, (0.95, 0.2, 0.2))))
    items, truths = mixtures(1, 200, (0.95, 0.2, 0.2))
    assert micro_f1(given(learned, items), truths) > 0.97
    assert not given(learned, Encoded(TOPICS[3:])).any()


@pytest.mark.parametrize("classes", [1, 3])
def test_a_few_classes_that_are_easy_to_tell_apart_leave_new_ones_unknown(classes):
    def near_one_another(seed, columns):
        noise = np.random.default_rng(seed).normal(size=(len(columns), 64))
        return Encoded(unit((TOPICS[columns] + 0.7 * TOPICS[-1] + 0.06 * noise).astype("f4")))

    columns = np.arange(90) % classes
    truths = columns[:, None] == np.arange(classes)
    learned = KernelClassifier.learn(rows_of(near_one_another(0, columns), truths))
    assert micro_f1(given(learned, near_one_another(1, columns)), truths) > 0.97
    assert given(learned, near_one_another(2, 5 + np.arange(90) % 5)).any(axis=1).mean() < 0.1


@pytest.mark.parametrize("named", [False, True])
def test_one_example_or_a_name_for_each_class_is_enough(named):
    start = rows_of(Encoded(TOPICS[:6]), np.eye(6, dtype=bool))
    if named:
        names = Names(Encoded(TOPICS[:6]), np.arange(6))
        start = replace(rows_of(Encoded(TOPICS[:0]), np.zeros((0, 6), bool)), names=lambda: names)
    items, truths = mixtures(1, 200)
    assert micro_f1(given(KernelClassifier.learn(start), items), truths) > 0.7


def test_checks_mend_confidences_on_other_traffic():
    learned = KernelClassifier.learn(rows_of(*mixtures(0, 200)))
    (checks, labels), (items, truths) = (mixtures(seed, 400, noise=0.3) for seed in (1, 2))
    calibrated = calibrate_to_checks(learned, learned.scores(checks), labels)
    scores = learned.scores(items)
    own, checked = (
        calibration_error(one.confidences(scores).ravel(), truths.ravel())
        for one in (learned.calibration, calibrated)
    )
    assert checked < min(own, 0.04)
    assert micro_f1(given(learned, items, calibrated), truths) >= micro_f1(
        given(learned, items), truths
    )


def test_a_large_model_notices_a_new_label_on_an_old_item(monkeypatch):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 50)
    examples, truths = mixtures(0, 200)
    first = KernelClassifier.learn(rows_of(examples, truths))
    truths[0] = True
    changed = KernelClassifier.learn(rows_of(examples, truths), first)
    assert changed.recipe() == {}
    assert given(changed, examples[:1]).all()
    at_once = KernelClassifier.learn(rows_of(examples, truths, seed=1))
    stored = from_arrays(KernelClassifier, to_arrays(changed))
    assert np.array_equal(stored.scores(examples), at_once.scores(examples))
    assert stored.calibration == at_once.calibration


def test_with_no_rejecting_only_the_best_class_is_added():
    calibration = KernelClassifier.learn(rows_of(*mixtures(0, 100))).calibration
    scores = np.array([[0.1, 0.05, 0], [0.7, 0.1, 0.9]], "f4")
    assert calibration.given(scores, -np.inf).tolist() == [[1, 0, 0], [1, 0, 1]]
    assert calibration.given(scores, 0.8).tolist() == [[0, 0, 0], [0, 0, 1]]
