import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newkind.arrays import unit
from newkind.methods import herding


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.integers(8, 100))
def test_the_memory_is_filled_and_shared_evenly(sizes, memory):
    columns = np.repeat(np.arange(len(sizes)) - 1, sizes)
    vectors = unit(np.random.default_rng(0).normal(size=(len(columns), 4)).astype(np.float32))
    kept = np.bincount(columns[herding.choose(vectors, columns, memory)] + 1)
    assert kept.sum() == min(memory, sum(sizes))
    assert all(kept >= np.minimum(sizes, kept.max() - 1))


def test_every_part_of_a_class_is_stood_for_in_proportion():
    parts = np.repeat([0, 1, 2], [60, 30, 10])
    noise = np.random.default_rng(0).normal(0, 0.02, (100, 3))
    vectors = unit((np.eye(3)[parts] + noise).astype(np.float32))
    assert np.bincount(parts[herding.herd(vectors, 10)]).tolist() == [6, 3, 1]
