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
    assert "dropped 1," in caplog.text


@pytest.mark.parametrize("in_a_proposal", [False, True])
def test_a_flood_makes_way_for_itself(model, sample, monkeypatch, in_a_proposal):
    def flood(numbers):
        model.collect(
            [f"Automatic reply: we have received your ticket #{n * 7919}" for n in numbers]
        )

    model.collect(sample.traffic)
    real = {one.item for one in model.pool.select(unknown=True)}
    monkeypatch.setattr(pool, "MOST_UNKNOWN", len(real) + 30)
    flood(range(30))
    if in_a_proposal:
        model.propose([one.number for one in model.pool if "Automatic" in one.item], "noise")
    flood(range(30, 330))
    for number in range(330, 350):
        flood([number])
    model.collect(late := ["What is the boiling point of mercury?", "Are you hiring?"])
    assert real | set(late) <= {one.item for one in model.pool}
    assert len(real) < model.pool.count(unknown=True) <= pool.MOST_UNKNOWN


def test_the_same_ids_count_once_in_the_traffic(model, sample, monkeypatch):
    monkeypatch.setattr(pool, "MOST_KNOWN", 2)
    items = sample.traffic + sample.items[:3]
    model.collect(items, ids=range(len(items)))
    once = model.pool.traffic(), model.pool.count(unknown=True)
    model.collect(items, ids=map(str, range(len(items))))
    assert (model.pool.traffic(), model.pool.count(unknown=True)) == once
    model.collect(["another message of the same ticket"], ids=[0])
    assert model.pool.traffic()[0][1] == len(items) + 1


@pytest.fixture
def for_refund(model, sample):
    model.collect(sample.traffic)
    return model.propose([one.number for one in model.pool][:6], "refund")


def test_a_proposal_follows_its_class_through_merges(model, for_refund):
    model.merge(["refund", "payment_declined"], into="money")
    model.merge(["money"], into="damaged_item")
    model.accept(for_refund.id)
    assert (model.sizes["damaged_item"], "refund" in model.classes) == (3 * 14 + 6, False)
    for _ in range(3):
        model.undo()
    assert list(model.proposals) == [for_refund]


def test_a_proposal_goes_with_its_class(model, for_refund):
    renamed = model.propose([one.number for one in model.pool][6:9], "other")
    model.proposals.rename(renamed.id, "Refund")
    model.forget("refund")
    assert (list(model.proposals), {one.proposal for one in model.pool}) == ([], {None})
    model.undo()
    assert [one.name for one in model.proposals] == ["refund", "refund"]


@pytest.mark.parametrize("meanwhile", ["discover", "expire"])
def test_undoing_an_accept_later_still_brings_its_proposal_back(model, proposals, meanwhile):
    model.accept(proposals[0].id)
    model.discover() if meanwhile == "discover" else model.pool.expire(timedelta(0))
    model.undo()
    assert model.proposals.get(proposals[0].id).items == proposals[0].items


def test_undo_says_what_has_expired_since(model, proposals):
    model.forget(pooled=proposals[0].items[:2])
    model.pool.clear()
    assert model.undo().summary.endswith("expired or cleared since: 2.")
