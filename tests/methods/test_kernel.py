"""The fast method against a slow, plain statement of it."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from newkind.arrays import from_arrays, to_arrays, unit
from newkind.encoders.encoded import Encoded
from newkind.methods import TrainingSet
from newkind.methods.kernel import KernelClassifier, full_fit, ridge
from newkind.methods.kernel.similarity import Similarity
from newkind.methods.threshold import lifted

WORDS = ["card", "lost", "late", "refund", "parcel", "login", "broken", "code"]


def plain_kernel(these, those):
    these_words, those_words = these.ngrams.toarray(), those.ngrams.toarray()
    return np.array(
        [
            [
                np.exp(3 * (float(a @ b) - 1)) + 0.3 * float(a_words @ b_words)
                for b, b_words in zip(those.vectors, those_words, strict=True)
            ]
            for a, a_words in zip(these.vectors, these_words, strict=True)
        ]
    )


def plain_scores(examples, targets, items):
    system = plain_kernel(examples, examples) + 0.1 * np.eye(len(examples))
    return plain_kernel(items, examples) @ np.linalg.solve(system, targets)


def blobs(seed, count, classes, *, spread=0.5, words=True):
    """Items around one centre for each class, with their columns."""
    random = np.random.default_rng(seed)
    columns = np.arange(count) % classes
    centres = np.random.default_rng(0).normal(size=(classes, 24))
    vectors = unit((centres[columns] + spread * random.normal(size=(count, 24))).astype("f4"))
    texts = [" ".join(random.choice(WORDS, 3)) for _ in columns] if words else None
    return Encoded(vectors.astype("f2").astype("f4"), texts), columns


def before_gains(learned, items):
    return lifted(learned.scores(items), 1 / learned.lifts) / learned.gains


def training(items, columns):
    return TrainingSet(items, np.arange(len(items)), columns, np.arange(columns.max() + 1))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 4), st.integers(1, 6), st.booleans())
def test_scores_equal_the_plain_solution(seed, classes, size, words):
    examples, columns = blobs(seed, classes * size + 2, classes, words=words)
    columns[-2:] = -1
    items, _ = blobs(seed + 1, 8, classes, words=words)
    targets = (columns[:, None] == np.arange(classes)).astype(float)
    learned = KernelClassifier.learn(training(examples, columns))
    expected = plain_scores(examples, targets, items) * learned.gains
    assert learned.scores(items) == pytest.approx(lifted(expected, learned.lifts), abs=2e-3)


@pytest.mark.parametrize("solver", [ridge.ExactFit, ridge.BoundedFit])
def test_held_out_scores_equal_fitting_again_without_the_group(solver):
    examples, columns = blobs(0, 30, 3)
    targets = np.eye(3, dtype="f4")[columns]
    groups = np.array([[4, 7, 10], [5, 2, -1], [29, -1, -1]])
    alone, leave_group_out = solver(examples, csr_array(targets), Similarity(0.3), 0.1).held_out(
        groups
    )
    for row, group in enumerate(groups):
        for scores, left_out in ((alone, group[:1]), (leave_group_out, group)):
            rest = np.setdiff1d(np.arange(30), left_out)
            expected = plain_scores(examples[rest], targets[rest], examples[group[:1]])
            assert scores[row] == pytest.approx(expected[0], abs=5e-3)


@pytest.mark.parametrize("solver", [ridge.ExactFit, ridge.BoundedFit])
def test_leaving_a_class_out_equals_fitting_again_without_it(solver):
    examples, columns = blobs(0, 30, 3)
    targets = np.eye(3, dtype="f4")[columns]
    left_out, rest = np.flatnonzero(columns == 1), np.flatnonzero(columns != 1)
    expected = plain_scores(examples[rest], targets[rest], examples[left_out])
    scores = solver(examples, csr_array(targets), Similarity(0.3), 0.1).without(left_out)
    assert scores == pytest.approx(expected, abs=1e-2)


def test_a_bounded_fit_leaves_out_an_examples_centre_with_it(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_CENTRES", 20)
    examples, columns = blobs(0, 60, 3)
    targets = np.eye(3, dtype="f4")[columns]
    solved = ridge.BoundedFit(examples, csr_array(targets), Similarity(0.3), 0.1)
    leave_one_out, _ = solved.held_out(np.arange(60)[:, None])
    kernel = plain_kernel(examples, examples)
    for row in range(60):
        rest, centres = np.setdiff1d(range(60), row), np.setdiff1d(solved._centres, row)
        values = kernel[np.ix_(rest, centres)]
        system = values.T @ values + 0.1 * kernel[np.ix_(centres, centres)]
        expected = kernel[row, centres] @ np.linalg.solve(system, values.T @ targets[rest])
        assert leave_one_out[row] == pytest.approx(expected, abs=5e-3)


def test_a_bounded_fit_keeps_the_exact_fits_answers(monkeypatch):
    examples, columns = blobs(0, 1200, 8, spread=1, words=False)
    items, _ = blobs(1, 400, 8, spread=1, words=False)
    exact = KernelClassifier.learn(training(examples, columns))
    monkeypatch.setattr(ridge, "MOST_CENTRES", 300)
    bounded = KernelClassifier.learn(training(examples, columns))
    assert len(bounded.base.expansion.centres) == 300
    assert np.mean(bounded.scores(items).argmax(1) == exact.scores(items).argmax(1)) > 0.97


def test_adding_to_a_large_model_corrects_it_and_removing_refits_it(monkeypatch):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 100)
    examples, columns = blobs(0, 440, 11)
    items, _ = blobs(1, 100, 11)
    old = np.flatnonzero(columns > 0)
    smaller = TrainingSet(examples[old], old, columns[old] - 1, np.arange(1, 11))
    first = KernelClassifier.learn(smaller)
    grown = KernelClassifier.learn(training(examples, columns), first)
    assert grown.base is first.base

    # Here every old example is an anchor, so the correction is exact.
    at_once = KernelClassifier.learn(training(examples, columns))
    assert before_gains(grown, items) == pytest.approx(before_gains(at_once, items), abs=5e-3)
    assert np.array_equal(
        from_arrays(KernelClassifier, to_arrays(grown)).scores(items), grown.scores(items)
    )
    assert np.array_equal(KernelClassifier.learn(smaller, grown).scores(items), first.scores(items))
    assert KernelClassifier.learn(smaller, at_once).base is not at_once.base


@pytest.mark.parametrize(("old", "new"), [(0, 3), (0, -1), (-1, 3), (0, 4)])
def test_relabelling_in_a_large_model_corrects_it_to_the_full_fit(monkeypatch, old, new):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 100)
    examples, columns = blobs(0, 400, 4)
    items, _ = blobs(1, 100, 4)
    columns[:3], numbers = old, np.arange(400)
    first = KernelClassifier.learn(replace(training(examples, columns), digests=numbers))
    changed = replace(
        training(examples, np.where(numbers < 3, new, columns)),
        numbers=np.where(numbers < 3, numbers + 400, numbers),
        digests=numbers,
    )
    mended, at_once = KernelClassifier.learn(changed, first), KernelClassifier.learn(changed)
    assert mended.base is first.base
    assert before_gains(mended, items) == pytest.approx(before_gains(at_once, items), abs=5e-3)

    other_items = replace(changed, digests=changed.numbers)
    assert KernelClassifier.learn(other_items, first).base is not first.base


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["add", "relabel", "forget", "reorder"]), max_size=5))
def test_a_recipe_gives_the_very_classifier_again(changes):
    examples, owners = blobs(0, 220, 5)
    random, held = np.random.default_rng(0), {n: (n, owners[n] % 4) for n in range(200)}
    history, learned, classes = [], None, np.arange(5)
    with patch.object(full_fit, "ALWAYS_REFIT", 100):
        for step, change in enumerate(["start", *changes], 1):
            for number in random.choice(list(held), 3, replace=False).tolist():
                if change == "add":  # some repeat an item under another label
                    held[number + 1000 * step] = (random.integers(190, 220), number % 6 - 1)
                elif change == "relabel":
                    held[number + 1000 * step] = (held.pop(number)[0], number % 6 - 1)
                elif change == "forget":
                    del held[number]
            classes = classes[::-1] if change == "reorder" else classes
            rows, labels = np.array(list(held.values())).T
            present = classes[np.isin(classes, labels)]
            indices = np.array([[*present, -1].index(label) for label in labels])
            indices[labels == -1] = -1
            order = np.lexsort([indices, rows])
            numbers, rows = np.array(list(held))[order], rows[order]
            now = TrainingSet(examples[rows], numbers, indices[order], present, digests=rows)
            learned = KernelClassifier.learn(now, learned)
            history.append((now, learned))

        for then, original in reversed(history):
            again = KernelClassifier.learn(then, learned, original.recipe())
            np.testing.assert_equal(to_arrays(again), to_arrays(original))
            assert (again.base is learned.base) >= (original.base is learned.base)


@pytest.mark.parametrize("classes", [1, 2, 3, 10])
@pytest.mark.parametrize("size", [3, 300])
def test_the_threshold_parts_known_from_unknown_with_no_unknown_example(classes, size):
    examples, columns = blobs(0, classes * size, classes, words=False)
    items, truths = blobs(1, 800, 20, words=False)
    learned = KernelClassifier.learn(training(examples, columns))
    accepted = learned.scores(items).max(axis=1) >= learned.calibration.threshold
    assert accepted[truths < classes].mean() > 0.7
    assert accepted[truths >= classes].mean() < 0.2


def test_near_copies_do_not_raise_the_threshold():
    examples, columns = blobs(2, 40, 4, words=False)
    noise = 0.01 * np.random.default_rng(1).normal(size=(320, 24)).astype("f4")
    copied = Encoded(unit(np.tile(examples.vectors, (8, 1)) + noise))
    plain = KernelClassifier.learn(training(examples, columns))
    learned = KernelClassifier.learn(training(copied, np.tile(columns, 8)))
    items, _ = blobs(1, 400, 4, words=False)
    assert np.mean(learned.scores(items).max(axis=1) >= learned.calibration.threshold) > 0.7
    assert learned.calibration.threshold < plain.calibration.threshold + 0.15


@pytest.mark.parametrize("classes", [5, 200])
def test_on_closed_traffic_confidence_is_the_chance_of_being_right(classes):
    examples, columns = blobs(2, 1600, classes, spread=0.8, words=False)
    items, truths = blobs(1, 2000, classes, spread=0.8, words=False)
    learned = KernelClassifier.learn(training(examples, columns))
    confidences = learned.calibration.closed().confidences(learned.scores(items))
    accuracy = np.mean(confidences.argmax(axis=1) == truths)
    assert confidences.max(axis=1).mean() == pytest.approx(accuracy, abs=0.03)
