"""What was deleted for good is in no byte that newkind wrote."""

import contextlib
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newkind import InputError, Model

SECRET = "Quixwort wants to cancel the quixwort subscription"
OLD = "2020-01-01"


def traces(folder):
    return [file.name for file in folder.iterdir() if b"quixwort" in file.read_bytes().lower()]


def pooled(model):
    return [one.number for one in model.pool]


STEPS = {
    "collect": lambda model, own: model.collect([SECRET], ids=[own]),
    "learn": lambda model, own: model.learn([SECRET], ["refund"], ids=[own]),
    "learn twice": lambda model, own: model.learn([SECRET] * 2, ["x"] * 2, ids=["first", own]),
    "learn without id": lambda model, own: model.learn([SECRET], ["cancel"]),
    "propose": lambda model, own: model.propose(pooled(model), "quixwort", keywords=["quixwort"]),
    "drop": lambda model, own: model.proposals.drop(
        next(iter(model.proposals)).id, pooled(model)[-1:]
    ),
    "accept": lambda model, own: model.accept([one.id for one in model.proposals]),
    "dismiss": lambda model, own: model.dismiss([one.id for one in model.proposals]),
    "discover": lambda model, own: model.discover(),
    "relabel": lambda model, own: model.relabel([SECRET], "login_problem"),
    "merge": lambda model, own: model.merge(model.classes[-2:], into="joined"),
    "forget": lambda model, own: model.forget(examples=[SECRET]),
}


@settings(max_examples=40)
@given(st.lists(st.sampled_from(list(STEPS)), max_size=7), st.randoms(), st.sampled_from([None, 9]))
def test_any_id_of_a_text_erases_it(tmp_path_factory, sample, names, random, memory):
    folder = tmp_path_factory.mktemp("erased")
    model, ids = Model(folder / "model.nk", memory=memory and 500), []
    model.learn(sample.items[::7], sample.labels[::7])
    model.collect(sample.traffic[:6])
    for own, name in enumerate(["collect", *names]):
        with contextlib.suppress(InputError, StopIteration):
            STEPS[name](model, own)
            ids += [own] * (name in ("collect", "learn", "learn twice"))
        if memory and name == "forget":  # such a model soon lets a forgotten item go by itself
            ids = []
    change = model.forget(ids=[random.choice(ids)] if ids else [], erase=True)
    if not ids and SECRET in [one.item for one in [*model.pool, *model.examples()]]:
        return
    if "quixwort" in model.classes:
        assert "still in a class's name: 'quixwort'" in change.summary or memory
        model.rename("quixwort", "harmless")
        model.forget(erase=True)
    assert traces(folder) == []


def test_expiry_takes_an_items_words_from_proposals_and_history(model, path, sample, caplog):
    model.collect([SECRET, *sample.traffic], times=[OLD] + [None] * len(sample.traffic))
    proposal = model.propose(pooled(model)[:9], "quixwort plan", keywords=["quixwort", "cancel"])
    model.accept(proposal.id)
    model.undo()
    assert model.pool.expire(timedelta(days=30)) == 1
    [left] = model.proposals
    assert (left.name, left.keywords, left.size) == (f"group {proposal.id}", ["cancel"], 8)
    assert model.history()[-1].summary == "Accepted 9 items as a former class."
    assert (traces(path.parent), caplog.text) == ([], "")


def test_expiry_names_a_class_that_was_named_from_the_item(model, sample, caplog):
    model.collect([SECRET, *sample.traffic[:5]], times=[OLD] + [None] * 5)
    model.accept(model.propose(pooled(model), "quixwort").id, without=pooled(model)[:1])
    model.pool.expire(timedelta(days=30))
    assert "still in a class's name: 'quixwort'" in caplog.text


def test_expiry_leaves_nothing_in_the_gaps_of_the_file(path):
    model = Model(path, encoder=lambda texts: [[len(text), 1] for text in texts])
    for start in range(0, 3000, 300):
        rows = range(start, start + 300)
        texts = [f"{'quixwort' if n % 3 else 'plain'} {n} " + "x" * (n * 7 % 400) for n in rows]
        model.collect(texts, times=[OLD if n % 3 else None for n in rows])
    assert (model.pool.expire(timedelta(days=30)), traces(path.parent)) == (2000, [])


def test_a_copy_for_others_holds_nothing_forgotten_and_a_backup_all(model, sample, tmp_path):
    model.learn([SECRET], ["quixwort"])
    model.forget("quixwort")
    (folder := tmp_path / "copies").mkdir()
    assert model.export(folder / "shared.nk") == len(sample.items)
    model.backup(folder / "backup.nk")
    assert traces(folder) == ["backup.nk"]
    assert Model(folder / "shared.nk").predict(sample.test) == model.predict(sample.test)
    with pytest.raises(InputError, match="no longer be undone"):
        Model(folder / "shared.nk").undo()
    for whole in (model, Model(folder / "backup.nk")):
        whole.undo()
        assert "quixwort" in whole.classes
