from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from newkind import InputError, Model
from newkind.arrays import unit
from newkind.discovery.grouping import birch
from newkind.discovery.grouping.groups import MIN_SIZE, POOLED, Sample
from newkind.encoders.encoded import Encoded

UNSEEN = {"cancel_subscription", "discount_code", "invoice_request"}


def blobs(count, classes, width=24, spread=0.1):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=count)
    noise = random.normal(0, spread, (count, width))
    return unit((np.eye(width)[truth % width] + noise).astype(np.float32)), truth


def groups_of(vectors):
    count = len(vectors)
    scores = np.zeros((count, 0), np.float32)
    return birch.birch_groups(
        Sample(
            Encoded(vectors),
            np.full(count, POOLED),
            scores,
            np.ones(count, bool),
            np.zeros(count, bool),
            np.arange(0),
        )
    )


def commonest(proposal, sample):
    labels = Counter(sample.truth[item.removeprefix("Hello. ")] for item in proposal.items)
    return labels.most_common(1)[0][0]


def test_points_beyond_the_tree_join_their_cluster(monkeypatch):
    monkeypatch.setattr(birch, "MOST_POINTS", 200)
    points, truth = blobs(2000, 5)
    assert adjusted_rand_score(truth, birch.birch(points)) == 1


def test_far_points_are_left_out_and_the_most_typical_come_first():
    points, truth = blobs(120, 3)
    outliers = np.eye(24, dtype=np.float32)[10:13]
    groups = groups_of(np.concatenate([points, outliers]))
    assert {frozenset(group.rows) for group in groups} == {
        frozenset(np.flatnonzero(truth == one)) for one in range(3)
    }
    for group in groups:
        similarity = points[group.rows] @ points[group.rows].mean(axis=0)
        assert (np.diff(similarity) < 1e-6).all()


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(
    st.integers(1, 30), st.integers(1, 4), st.sampled_from([1, 2, 24]), st.sampled_from([0, 0.3])
)
def test_any_small_pool_gives_separate_groups(count, classes, width, spread):
    groups = groups_of(blobs(count, classes, width, spread)[0])
    rows = [row for group in groups for row in group.rows]
    assert len(rows) == len(set(rows))
    assert all(len(group.rows) >= MIN_SIZE for group in groups)


def test_the_unseen_classes_are_found_and_dismissed_ones_stay_away(model, sample):
    model.collect(sample.traffic)
    proposals = model.discover(grouping="birch")
    assert {commonest(proposal, sample) for proposal in proposals if proposal.new} == UNSEEN
    model.dismiss([p.id for p in proposals if commonest(p, sample) == "discount_code"])
    model.collect([f"Hello. {item}" for item in sample.traffic])
    found = {commonest(p, sample) for p in model.discover(grouping="birch") if p.new}
    assert found - {"other"} == UNSEEN - {"discount_code"}


def test_rejected_wordings_of_a_known_class_suggest_that_class(model, sample):
    model.set_reject_share(0.9)
    model.collect([item for item, label in sample.truth.items() if label in model.classes])
    proposals = model.discover(grouping="birch")
    assert all(p.nearest == commonest(p, sample) for p in proposals)
    assert sum(not p.new and p.name == p.nearest for p in proposals) >= 5


def test_one_class_is_one_proposal_and_copies_are_none(sample):
    model = Model()
    model.collect(["Unsubscribe me" + "!" * count for count in range(30)])
    assert model.discover(grouping="birch") == []
    model.pool.clear()
    model.collect([item for item, label in sample.truth.items() if label == "discount_code"])
    [proposal] = model.discover(grouping="birch")
    assert proposal.size >= 20


def test_granularity_gives_finer_and_coarser_clusters():
    points, _ = blobs(400, 6)
    assert [birch.birch(points, level).max() + 1 for level in (0.5, 1, 2)] == [3, 6, 12]


def test_an_unknown_grouping_is_refused():
    with pytest.raises(InputError, match="choose from ward, birch"):
        Model().discover(grouping="dbscan")
