"""Confidence, threshold and precision of a real classifier, on traffic that is partly unknown."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest

from newkind.arrays import from_arrays, to_arrays, unit
from newkind.encoders.encoded import Encoded
from newkind.evaluation.confidence import calibration_error
from newkind.methods import NO_CLASS, TrainingSet, truths_of
from newkind.methods.calibration import Calibration
from newkind.methods.kernel import KernelClassifier
from newkind.methods.precision import Shortfall, find_cuts, wilson
from newkind.methods.traffic import calibrate_to_checks, calibrate_to_pool, unseen_confidences

CLASSES = 20
CENTRES = np.random.default_rng(0).normal(size=(3 * CLASSES, 32))


def draw(count, unknown_share, seed):
    random = np.random.default_rng(seed)
    unknown = random.random(count) < unknown_share
    topics = np.where(
        unknown, random.integers(CLASSES, len(CENTRES), count), np.arange(count) % CLASSES
    )
    noise = random.uniform(0.5, 1.3, (count, 1)) * random.normal(size=(count, 32))
    return unit((CENTRES[topics] + noise).astype("f4")), np.where(unknown, NO_CLASS, topics)


@cache
def classifier():
    vectors, truths = draw(600, 0, seed=1)
    return KernelClassifier.learn(
        TrainingSet(Encoded(vectors), np.arange(600), truths, np.arange(CLASSES))
    )


def scored(vectors):
    return classifier().scores(Encoded(vectors))


def to_checks(vectors, truths):
    return calibrate_to_checks(classifier(), scored(vectors), truths_of(truths, CLASSES))


def to_pool(vectors, _=None):
    return calibrate_to_pool(classifier(), scored(vectors), vectors)


def measured(calibration, unknown_share):
    """The calibration error, and the accuracy with unknown as one more answer."""
    vectors, truths = draw(3000, unknown_share, seed=2)
    scores = scored(vectors)
    best, confidences = scores.argmax(axis=1), calibration.confidences(scores).max(axis=1)
    answers = np.where(scores.max(axis=1) >= calibration.threshold, best, NO_CLASS)
    return calibration_error(confidences, best == truths), np.mean(answers == truths)


@pytest.mark.parametrize("unknown_share", [0, 0.25, 0.5])
def test_examples_alone_give_a_fair_confidence_on_closed_and_open_traffic(unknown_share):
    assert measured(classifier().calibration, unknown_share)[0] < 0.15


def test_a_closed_calibration_suits_closed_traffic():
    assert measured(classifier().calibration.closed(), 0)[0] < 0.04


@pytest.mark.parametrize("unknown_share", [0, 0.75])
@pytest.mark.parametrize(("fit", "count", "most"), [(to_checks, 200, 0.06), (to_pool, 1000, 0.08)])
def test_traffic_improves_both_confidence_and_threshold(fit, count, most, unknown_share):
    error, accuracy = measured(fit(*draw(count, unknown_share, seed=3)), unknown_share)
    own_error, own_accuracy = measured(classifier().calibration, unknown_share)
    assert error < min(most, own_error)
    # The classifier's own threshold already suits open traffic.
    assert accuracy > own_accuracy + (-0.005 if unknown_share else 0.02)


def test_a_few_easy_checks_change_little():
    vectors, truths = draw(100, 0, seed=3)
    easy = np.argsort(-scored(vectors).max(axis=1))[:5]
    own, fitted = classifier().calibration, to_checks(vectors[easy], truths[easy])
    scores = scored(draw(500, 0.5, seed=4)[0])
    assert fitted.confidences(scores) == pytest.approx(own.confidences(scores), abs=0.1)
    assert fitted.threshold == pytest.approx(own.threshold, rel=0.15)


def test_a_class_that_draws_unknown_items_loses_confidence_and_the_others_keep_theirs():
    vectors, truths = draw(1000, 0, seed=3)
    truths[np.flatnonzero(truths == 0)[::2]] = NO_CLASS
    confidences = to_checks(vectors, truths).confidences(scored(vectors)).max(axis=1)
    assert confidences[truths == 0].mean() == pytest.approx(0.5, abs=0.15)
    assert confidences[truths > 0].mean() > 0.9


def test_a_checks_unseen_confidence_is_about_what_the_other_checks_give_it():
    vectors, truths = draw(200, 0.5, seed=3)
    scores, calibration = scored(vectors), to_checks(vectors, truths)
    seen = calibration.confidences(scores).max(axis=1)
    unseen = unseen_confidences(calibration, scores, truths[:, None] == np.arange(CLASSES))
    for row in np.argsort(abs(seen - 0.5))[:5]:
        others = to_checks(np.delete(vectors, row, axis=0), np.delete(truths, row))
        expected = others.confidences(scores[[row]]).max()
        assert abs(unseen[row].max() - expected) < abs(seen[row] - expected) / 2


def test_without_evidence_the_calibration_stays():
    vectors, truths = draw(50, 0.5, seed=3)
    blind = replace(classifier(), known_scores=np.zeros(0, "f4"))
    assert to_checks(vectors[:0], truths[:0]) == to_pool(vectors[:0]) == classifier().calibration
    assert calibrate_to_pool(blind, scored(vectors), vectors) == classifier().calibration


@pytest.mark.parametrize("fit", [to_checks, to_pool])
@pytest.mark.parametrize("unknown_share", [0, 1])
def test_one_sided_traffic_leaves_clear_cases_alone(fit, unknown_share):
    calibration = fit(*draw(1000, unknown_share, seed=3))
    assert scored(unit(CENTRES[:CLASSES].astype("f4"))).max(axis=1).min() > calibration.threshold
    assert calibration.threshold > 0.1
    assert calibration.confidences(np.zeros((1, CLASSES), "f4")).max() < 0.05


@pytest.mark.parametrize("quantile", [0.05, 0.5, 0.95])
def test_a_flood_of_near_copies_hardly_moves_the_calibration(quantile):
    vectors, _ = draw(500, 0.5, seed=3)
    original = vectors[np.argsort(scored(vectors).max(axis=1))[int(quantile * 500)]]
    flood = unit((original + np.random.default_rng(0).normal(0, 0.03, (1500, 32))).astype("f4"))
    calm, flooded = to_pool(vectors), to_pool(np.concatenate([vectors, flood]))
    assert flooded.threshold == pytest.approx(calm.threshold, rel=0.1)


@settings(max_examples=30)
@given(st.data(), st.integers(1, 12), st.integers(1, 4))
def test_any_checks_give_a_ranking_that_is_led_by_best_and_sums_to_at_most_one(data, rows, classes):
    scores = data.draw(arrays("i8", (rows, classes), elements=st.integers(-100, 150))) / 100
    scores = scores.astype("f4")
    truths = data.draw(arrays("i8", rows, elements=st.integers(NO_CLASS, classes - 1)))
    calibration = calibrate_to_checks(classifier(), scores, truths_of(truths, classes))
    confidences = calibration.confidences(scores)
    assert (confidences.argmax(axis=1) == scores.argmax(axis=1)).all()
    assert (confidences >= 0).all()
    assert (confidences.sum(axis=1) <= 1 + 1e-6).all()
    assert (
        from_arrays(Calibration, to_arrays(calibration)).confidences(scores) == confidences
    ).all()


def honest_checks(random, count):
    """Confidences that mean what they say."""
    confidences = random.beta(1.2, 0.4, count).astype("f4")
    return confidences, np.zeros(count, "i8"), random.random(count) < confidences


@pytest.mark.parametrize("precision", [0.85, 0.9, 0.95])
@pytest.mark.parametrize("count", [200, 1000])
def test_a_cut_keeps_its_precision_nine_times_in_ten_and_answers_nearly_all_it_could(
    precision, count
):
    random = np.random.default_rng(0)
    traffic = np.sort(honest_checks(random, 100_000)[0].astype("f8"))[::-1]
    precisions = np.cumsum(traffic) / np.arange(1, len(traffic) + 1)
    cuts = [find_cuts(*honest_checks(random, count), 1, precision, {}).least[0] for _ in range(200)]
    answered = np.searchsorted(-traffic, np.negative(cuts), side="right")
    assert np.mean((answered == 0) | (precisions[answered - 1] >= precision)) >= 0.9
    if count == 1000:
        assert answered.mean() > 0.85 * np.sum(precisions >= precision)


def test_a_class_with_its_own_precision_gets_its_own_cut():
    confidences, _, right = honest_checks(np.random.default_rng(0), 3000)
    best = np.arange(3000) % 3
    cuts = find_cuts(confidences, best, right, 4, 0.85, {0: 0.97, 3: 0.9})
    assert cuts.least[3] == np.inf > cuts.least[0] > cuts.least[1] == cuts.least[2] > 0
    answered = confidences >= cuts.least[best]
    assert cuts.answered == answered.mean()
    assert right[answered & (best == 0)].mean() > 0.97
    assert [(one.class_index, one.precision) for one in cuts.shortfalls] == [(3, 0.9)]


def test_the_checks_that_are_asked_for_are_about_enough():
    random, enough = np.random.default_rng(0), []
    for _ in range(50):
        for shortfall in find_cuts(*honest_checks(random, 60), 1, 0.95, {}).shortfalls:
            assert shortfall.more_checks < 1000
            checks = honest_checks(random, 60 + shortfall.more_checks)
            enough.append(not find_cuts(*checks, 1, 0.95, {}).shortfalls)
    assert len(enough) > 40
    assert np.mean(enough) > 0.5


def test_a_lenient_precision_answers_nothing_that_is_most_likely_wrong():
    checks = honest_checks(np.random.default_rng(0), 1000)
    assert find_cuts(*checks, 1, 0.6, {}).least[0] >= 0.4


def test_no_number_of_checks_makes_a_model_more_precise():
    right = np.arange(1000) % 5 > 0
    cuts = find_cuts(np.linspace(0.7, 0.9, 1000, dtype="f4"), right * 0, right, 1, 0.95, {})
    assert (cuts.least[0], cuts.answered, cuts.shortfalls) == (
        np.inf,
        0,
        [Shortfall(None, 0.95, None)],
    )


@pytest.mark.parametrize("count", [0, 5])
def test_too_few_checks_promise_nothing_but_rule_nothing_out(count):
    checks = np.full(count, 0.9, "f4"), np.zeros(count, "i8"), np.arange(count) > 0
    [shortfall] = find_cuts(*checks, 2, 0.95, {}).shortfalls
    assert 50 < shortfall.more_checks < 200


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_is_wilsons(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    bounds = wilson(np.array(hits), np.array(hits + misses), 1.959964)
    assert bounds == pytest.approx(expected, abs=1e-6)
