import csv
from datetime import UTC, date, datetime, timedelta

import pytest

from newkind import InputError, Model, NotFoundError
from newkind.loop import pool


def test_a_proposal_leads_back_to_its_tickets(proposals, sample):
    first = proposals[0]
    assert first.ids == [f"T-{sample.traffic.index(item)}" for item in first.items]


def test_accepting_learns_a_class_that_answers_at_once(model, proposals, sample):
    first, second, *_ = proposals
    model.accept(first.id, name="mine")
    model.accept(second.id, name="Refund")
    assert (model.sizes["mine"], model.sizes["refund"]) == (first.size, 14 + second.size)
    unseen = [item for item in sample.test if sample.truth[item] == sample.truth[first.items[0]]]
    assert [answer.best for answer in model.predict(unseen)] == ["mine"] * len(unseen)


def test_undo_brings_back_the_proposal_and_its_items(model, proposals):
    before = list(model.pool)
    model.accept([proposal.id for proposal in proposals])
    model.undo()
    assert (list(model.proposals), list(model.pool)) == (proposals, before)


def test_ids_are_never_reused_and_a_stale_one_changes_nothing(model, proposals, path):
    later = model.discover()
    assert min(p.id for p in later) > max(p.id for p in proposals)
    before = path.read_bytes()
    for decide in (model.accept, model.dismiss):
        with pytest.raises(NotFoundError, match=f"no proposal {proposals[0].id}"):
            decide([later[0].id, proposals[0].id])
    assert path.read_bytes() == before


def test_an_integer_model_gets_the_next_free_integers(sample):
    model = Model()
    model.learn(sample.items, [sorted(set(sample.labels)).index(label) for label in sample.labels])
    model.collect(sample.traffic)
    new = [proposal for proposal in model.discover() if proposal.new]
    assert [proposal.name for proposal in new] == list(range(6, 6 + len(new)))
    model.learn(["something else entirely"], [6])
    model.accept(new[0].id)
    assert (model.sizes[6], model.sizes[6 + len(new)]) == (1, new[0].size)


def test_unticked_items_are_not_learned_and_stay_pooled(model, proposals):
    first = proposals[0]
    kept, dropped, unticked = first.members[:-2], *first.members[-2:]
    assert model.proposals.drop(first.id, [dropped.number]).size == first.size - 1
    model.accept(first.id, without=[unticked.number])
    assert {one.item for one in model.examples(first.name)} == {one.item for one in kept}
    assert {dropped.number, unticked.number} <= {item.number for item in model.pool}
    with pytest.raises(InputError, match="no item"):
        model.proposals.drop(proposals[1].id, [one.number for one in proposals[1].members])


def test_merging_and_splitting_keep_every_item(model, proposals):
    first, second, *_ = proposals
    merged = model.proposals.merge([first.id, second.id])
    assert sorted(merged.items) == sorted(first.items + second.items)
    halves = model.proposals.split(merged.id)
    assert {frozenset(p.items) for p in halves} == {frozenset(p.items) for p in (first, second)}
    assert len({proposal.name for proposal in model.proposals}) == len(proposals)
    model.accept(model.proposals.rename(halves[0].id, "mine").id)
    assert "mine" in model.classes


def test_a_proposal_of_new_wordings_follows_its_class_through_a_rename(model, sample):
    model.set_reject_share(0.6)
    model.collect(sample.traffic + sample.test)
    wordings = next(proposal for proposal in model.discover() if not proposal.new)
    model.rename(wordings.name, "renamed")
    assert model.proposals.get(wordings.id).name == "renamed"


def test_collecting_a_file_twice_pools_it_once(model, sample):
    for _ in range(2):
        model.collect(sample.traffic + sample.items)
    assert [item.item for item in model.pool] == sample.traffic


def test_learning_an_item_takes_it_from_the_pool(model):
    model.collect(["do you sell gift cards?"])
    model.learn(["do you sell gift cards?"], ["gifts"])
    assert len(model.pool) == 0
    model.forget("gifts")
    model.collect(["do you sell gift cards?"])
    assert len(model.pool) == 1


def test_the_export_has_ids_and_proposal_names(model, proposals, tmp_path):
    assert model.pool.export(tmp_path / "pool.csv") == len(model.pool)
    with (tmp_path / "pool.csv").open(encoding="utf-8-sig", newline="") as file:
        named = {row["id"]: row["proposal_name"] for row in csv.DictReader(file) if row["proposal"]}
    assert named == {own_id: proposal.name for proposal in proposals for own_id in proposal.ids}


def test_expiry_and_clearing_delete_for_good(model, path):
    long_ago = datetime(2020, 5, 1, tzinfo=UTC)
    model.collect(["Quixwort was here", "Zebulon was here"], times=[long_ago, None])
    assert model.pool.traffic()[0] == (date(2020, 5, 1), 1, 1)
    assert model.pool.expire(timedelta(days=30)) == 1
    assert b"Quixwort" not in path.read_bytes()
    assert model.pool.clear() == 1
    assert b"Zebulon" not in path.read_bytes()


def test_a_full_pool_drops_the_oldest_outside_proposals_and_says_so(
    model, proposals, monkeypatch, caplog
):
    monkeypatch.setattr(pool, "MOST_UNKNOWN", model.pool.count(unknown=True))
    oldest = next(item for item in model.pool if item.unknown and not item.proposal)
    model.collect(["What is the boiling point of mercury?"])
    assert oldest not in model.pool
    assert list(model.proposals) == proposals
    assert "dropped the 1 oldest" in caplog.text
