import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind.arrays import to_arrays, unit
from newkind.encoders.encoded import Encoded
from newkind.methods.parameters import TUNED
from newkind.methods.sums import Sums, SumsClassifier
from newkind.methods.sums.features import LEVELS, features


def blobs(width, count=60):
    random, numbers = np.random.default_rng(0), np.arange(count) % 3
    points = random.normal(size=(3, width))[numbers] + random.normal(size=(count, width))
    return Encoded(unit(points.astype(np.float32))), numbers


@settings(max_examples=5)
@given(st.permutations(range(60)), st.integers(1, 59))
def test_sums_are_the_same_to_the_bit_in_any_order_and_batches(order, cut):
    items, numbers = blobs(16)
    first, second = (Sums.of([(items[rows], numbers[rows])]) for rows in np.split(order, [cut]))
    whole, joined = to_arrays(Sums.of([(items, numbers)])), to_arrays(first + second)
    assert all(np.array_equal(whole[name], joined[name]) for name in whole)


@pytest.mark.parametrize("width", [16, 2048])
def test_the_solution_and_threshold_follow_plain_ridge_regression(width):
    items, numbers = blobs(width)
    classifier = SumsClassifier.solve(Sums.of([(items, numbers)]), np.arange(3))
    rows, targets = features(items).astype(float) / LEVELS, np.eye(3)[numbers]
    inverse = np.linalg.inv(rows @ rows.T + TUNED.sums_ridge * np.eye(len(rows)))
    assert classifier.scores(items) == pytest.approx(rows @ rows.T @ inverse @ targets, abs=1e-3)
    left_out = targets - inverse @ targets / np.diag(inverse)[:, None]
    typical = left_out[targets > 0].mean()
    assert classifier.calibration.threshold == pytest.approx(0.75 * typical, abs=0.04)
