import numpy as np
import pytest

from newkind.arrays import unit
from newkind.discovery.grouping import neighbours, space
from newkind.encoders.encoded import Encoded


def clumps(count, width=48):
    random = np.random.default_rng(0)
    centres = random.normal(size=(60, width))[random.integers(60, size=count)]
    return unit((centres + random.normal(size=(count, width))).astype(np.float32))


@pytest.mark.parametrize(("count", "least"), [(2500, 0.999), (5000, 0.97)])
def test_nearly_all_true_neighbours_are_found(count, least):
    points = clumps(count)
    average = neighbours.neighbourhoods(points)
    true = np.argsort(-points[:300] @ points.T)[:, :15]
    assert np.take_along_axis(average[:300].toarray() > 0, true, axis=1).mean() >= least
    assert average.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_points_that_are_all_alike_have_neighbours():
    points = np.tile(clumps(1), (3500, 1))
    assert neighbours.neighbourhoods(points) @ points == pytest.approx(points, abs=1e-5)


def test_items_past_the_topics_sample_lie_where_their_copies_in_it_do(monkeypatch, sample):
    monkeypatch.setattr(space, "TOPIC_SAMPLE", len(sample.items))
    items = Encoded(clumps(len(sample.items)), sample.items)
    class_indices = np.tile(np.arange(len(items)) % 3 - 1, 2)
    points = space.embed(
        items + items, np.zeros((len(class_indices), 2), np.float32), class_indices
    )
    assert points[len(items) :] == pytest.approx(points[: len(items)], abs=1e-5)
