import pytest

from newkind import InputError, Model, NotFoundError, encoders, read

SECRET = "My name is Zebulon Quixwort and I want a refund"


@pytest.fixture
def afresh(sample, assert_same_answers):
    """Checks that a model answers as one that only ever learned its present examples."""

    def check(model):
        fresh, examples = Model(), model.examples()
        fresh.learn([one.item for one in examples], [one.label for one in examples])
        assert fresh.classes == model.classes
        assert_same_answers(model.predict(sample.test), fresh.predict(sample.test))

    return check


def test_rename(model, afresh):
    model.rename("REFUND", "Money back")
    assert model.sizes["Money back"] == 14
    assert "refund" not in model.classes
    afresh(model)
    assert model.rename("Money back", "money back").number


def test_merge_is_as_if_never_learned_apart(model, afresh):
    model.merge(["late_delivery", "change_address"], into="shipping")
    model.merge(["damaged_item", "shipping"], into="shipping")
    assert model.sizes == {
        "login_problem": 14,
        "payment_declined": 14,
        "refund": 14,
        "shipping": 42,
    }
    afresh(model)


def test_forgetting_is_as_if_never_learned(model, sample, afresh):
    change = model.forget("refund", examples=[sample.items[0], model.examples()[1].number])
    assert change.counts["examples"] == 16
    assert 0.9 < change.accuracy_before <= change.accuracy_after
    assert "refund" not in model.classes
    afresh(model)


def test_forgetting_every_class_leaves_a_working_model(model):
    for name in model.classes:
        model.forget(name)
    assert model.predict(["refund"])[0].best is None
    model.learn(["late"], [1])
    assert model.classes == [1]


def test_relabel(model, sample, afresh):
    model.relabel(sample.items[:2], "fresh")
    model.relabel(sample.items[2:3], None)
    assert (model.sizes["fresh"], model.sizes[sample.labels[0]]) == (2, 11)
    afresh(model)


def test_a_harmful_change_shows_in_the_estimate(model, sample):
    twin = [item for item in sample.traffic + sample.test if sample.truth[item] == "refund"]
    change = model.learn(twin, ["money"] * len(twin))
    assert change.accuracy_after < change.accuracy_before - 0.02
    assert "before" in str(change)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda m: m.rename("refnud", "x"), NotFoundError, "did you mean 'refund'"),
        (lambda m: m.rename("refund", "Late_Delivery"), InputError, "merge"),
        (lambda m: m.rename("refund", " "), InputError, "empty"),
        (lambda m: m.rename("refund", 3), InputError, "all strings"),
        (lambda m: m.merge(["refund", "nope"], into="x"), NotFoundError, "nope"),
        (lambda m: m.merge("refund", into="x"), InputError, "list"),
        (lambda m: m.forget(), InputError, "say what"),
        (lambda m: m.forget("refund", examples=["never seen"]), NotFoundError, "never seen"),
        (lambda m: m.forget(ids=["T-1"]), NotFoundError, "T-1"),
        (lambda m: m.relabel([999], "x"), NotFoundError, "999"),
        (lambda m: m.set_reject_share(5), InputError, "such as 0.05"),
    ],
)
def test_a_mistake_changes_nothing(model, path, call, error, cause):
    before = path.read_bytes()
    with pytest.raises(error, match=cause):
        call(model)
    assert path.read_bytes() == before


def test_fifty_changes_can_be_undone_and_the_file_stays_small(model, path, sample):
    size, before = path.stat().st_size, model.predict(sample.test)
    for number in range(50):
        model.learn([f"a note about refund number {number}"], ["refund"])
    assert path.stat().st_size < 2 * size
    for _ in range(50):
        model.undo()
    assert model.predict(sample.test) == before
    assert [change.state for change in model.history()] == ["undoable"] + ["undone"] * 50
    model.undo()
    with pytest.raises(InputError, match="nothing to undo"):
        model.undo()


@pytest.mark.parametrize("how", ["text", "id", "class", "after forgetting"])
def test_erasing_leaves_no_trace_in_the_file(model, path, sample, how):
    model.collect([SECRET], ids=["other ticket"])
    model.learn([SECRET, "I want it refunded"], ["private", "private"], ids=["T-9", None])
    model.relabel([SECRET], "refund")
    model.relabel([SECRET], "private")
    assert b"Quixwort" in path.read_bytes()
    if how == "after forgetting":
        model.forget(examples=[SECRET])
    which = {"text": {"examples": [SECRET]}, "id": {"ids": ["T-9"]}, "class": {"name": "private"}}
    model.forget(**which.get(how, {}), erase=True)
    assert b"quixwort" not in path.read_bytes().lower()
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(InputError, match="no longer be undone"):
        model.undo()


def test_erasing_a_pooled_item_takes_the_keywords_that_quote_it(model, path, sample):
    secret = "Quixwort Quixwort wants to cancel the subscription"
    model.collect([*sample.traffic, secret])
    holder = next(proposal for proposal in model.discover() if secret in proposal.items)
    model.proposals.rename(holder.id, "quixwort")
    model.forget(pooled=[secret], erase=True)
    assert b"quixwort" not in path.read_bytes().lower()
    assert len(model.pool) == len(sample.traffic)


def test_the_reject_share_moves_the_threshold(model, path):
    own = model.threshold
    for share in (0, 0.1, 0.4):
        model.set_reject_share(share)
        assert Model(path).evaluate().known_rejected == pytest.approx(share, abs=0.02)
    model.set_reject_share(None)
    assert model.threshold == own


def test_rebuilding_equals_learning_on_that_encoder(model, proposals, path, sample):
    watcher = Model(path)
    watcher.predict(["warm up"])
    model.rebuild(encoders.MULTILINGUAL)
    fresh = Model(encoder=encoders.MULTILINGUAL)
    fresh.learn(sample.items, sample.labels)
    assert watcher.predict(sample.test) == fresh.predict(sample.test)
    assert watcher.accept(proposals[0].id).counts["examples"] == proposals[0].size
    assert watcher.predict(proposals[0].items[:1])[0].label == proposals[0].name


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "yml"])
def test_an_export_learns_back_to_the_same_model(model, tmp_path, sample, suffix):
    model.learn(["=1+1 is not a formula"], [None])
    model.export(tmp_path / f"examples.{suffix}")
    copy, examples = Model(), read(tmp_path / f"examples.{suffix}")
    copy.learn(examples.items, examples.labels)
    assert copy.predict(sample.test) == model.predict(sample.test)
