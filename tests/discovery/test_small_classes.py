from collections import Counter

import numpy as np
import pytest

from newkind import Model
from newkind.arrays import unit
from newkind.discovery.grouping import ward
from newkind.discovery.grouping.groups import POOLED, Sample
from newkind.encoders.encoded import Encoded

UNSEEN = {"cancel_subscription", "discount_code", "invoice_request"}


def commonest(proposal, sample):
    [(label, count)] = Counter(map(sample.truth.get, proposal.items)).most_common(1)
    return label, count / proposal.size


@pytest.mark.parametrize("examples", [0, 2])
def test_small_classes_get_their_items_and_the_rest_is_new(sample, examples):
    model, names = Model(), sorted(set(sample.labels))
    model.describe(names)
    for name in names if examples else ():
        items = [item for item in sample.items if sample.truth[item] == name]
        model.learn(items[:examples], [name] * examples)
    model.collect(list(sample.truth))
    proposals = model.discover()
    known = [proposal for proposal in proposals if not proposal.new]
    assert sorted(proposal.name for proposal in known) == names
    assert all(commonest(p, sample)[0] == p.name and p.size >= 15 for p in known)
    assert {commonest(p, sample)[0] for p in proposals if p.new} >= UNSEEN


def test_a_described_class_among_learned_ones_takes_only_its_own_items(model, sample):
    model.describe(["discount_code", "job_application"])
    model.collect(sample.traffic)
    proposals = model.discover()
    [known] = [proposal for proposal in proposals if not proposal.new]
    label, purity = commonest(known, sample)
    assert known.name == label == "discount_code"
    assert purity > 0.85
    assert {commonest(p, sample)[0] for p in proposals if p.new} == UNSEEN - {"discount_code"}


def test_a_few_items_past_those_that_are_partitioned_join_their_own_group(monkeypatch):
    monkeypatch.setattr(ward, "MOST_POINTS", 298)
    truth, everyone = np.arange(300) % 6, np.ones(300, bool)
    noise = np.random.default_rng(0).normal(0, 0.1, (300, 24))
    items = Encoded(unit((np.eye(24)[truth] + noise).astype(np.float32)))
    scores = np.zeros((300, 0), np.float32)
    groups = ward.ward_groups(
        Sample(items, np.full(300, POOLED), scores, everyone, ~everyone, np.arange(0))
    )
    assert sorted(sorted(group.rows) for group in groups) == [
        list(range(one, 300, 6)) for one in range(6)
    ]


def test_a_rare_class_does_not_take_a_topic_for_being_near_it(model, sample):
    model.learn(["Can I get a printed receipt?"], ["printing"])
    model.collect(sample.traffic)
    found = {commonest(p, sample)[0] for p in model.discover() if p.new and p.size > 10}
    assert found == UNSEEN
