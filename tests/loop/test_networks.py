"""What the loop promises for the methods that train a network."""

import sqlite3

import pytest

from newkind import InputError, Model, ModelFileError

pytest.importorskip("torch")


@pytest.fixture(scope="module", params=["opencml", "negotiated"])
def trained(request, sample):
    model = Model(method=request.param)
    model.learn(sample.items, sample.labels)
    return model


@pytest.fixture
def model(trained, path):
    trained.backup(path)
    return Model(path)


def of_class(sample, label):
    return [item for item, truth in sample.truth.items() if truth == label]


def new_class(sample):
    label = min({sample.truth[item] for item in sample.traffic} - {*sample.labels, "other"})
    items = [item for item in sample.traffic if sample.truth[item] == label]
    return items, [label] * len(items)


def test_training_goes_on_after_a_reload_as_without_one(trained, model, sample):
    unbroken = Model(method=trained.method)
    unbroken.learn(sample.items, sample.labels)
    for one in (model, unbroken):
        one.learn(*new_class(sample))
    assert model.predict(sample.test) == unbroken.predict(sample.test)
    assert len(model.classes) == len(trained.classes) + 1


def test_only_the_last_change_can_be_undone(model, sample, path):
    before, sizes, kept = model.predict(sample.test), model.sizes, model.examples()
    model.learn(*new_class(sample))
    model.undo()
    assert (Model(path).predict(sample.test), model.sizes, model.examples()) == (
        before,
        sizes,
        kept,
    )
    with pytest.raises(InputError, match="no longer be undone"):
        model.undo()


def test_the_file_holds_at_most_one_earlier_network(model, sample, path):
    for _ in range(3):
        model.learn(sample.items[:5], sample.labels[:5])
    with sqlite3.connect(path) as db:
        query = "SELECT count(DISTINCT added) FROM arrays WHERE part = 'weights'"
        assert db.execute(query).fetchone() == (2,)


def test_the_same_rows_train_again(model, sample):
    sizes = model.sizes
    assert model.learn(sample.items, sample.labels).counts["examples"] == len(sample.items)
    assert model.sizes == {label: 2 * size for label, size in sizes.items()}


def test_a_merged_class_answers_for_its_parts_and_learns_on(model, sample):
    first, second, *_ = model.classes
    before = [answer.label for answer in model.predict(sample.test)]
    model.merge([first, second], into="both")
    after = [answer.label for answer in model.predict(sample.test)]
    assert after == ["both" if label in (first, second) else label for label in before]
    model.learn(items := of_class(sample, first), ["both"] * len(items))
    assert {answer.best for answer in model.predict(items)} == {"both"}


def test_a_forgotten_class_is_unknown_and_its_name_is_free(model, sample):
    gone = model.classes[0]
    items = [item for item in sample.items if sample.truth[item] == gone]
    before = model.predict(sample.test)
    model.forget(gone)
    assert gone not in model.classes
    assert {answer.label for answer in model.predict(items)} == {None}
    assert [answer.label for answer in model.predict(sample.test)] == [
        None if answer.label == gone else answer.label for answer in before
    ]
    model.learn(items, [gone] * len(items))
    assert model.sizes[gone] == len(items)
    assert sum(answer.best == gone for answer in model.predict(items)) > 0.8 * len(items)


def test_what_was_dismissed_is_unknown_and_is_not_proposed_again(model, sample):
    model.collect(sample.traffic)
    noise = model.discover()[0]
    model.dismiss(noise.id)
    again = [f"{item} thanks" for item in noise.items]
    assert sum(answer.label is None for answer in model.collect(again)) >= 0.9 * len(again)
    assert all(len(set(again) & set(one.items)) < len(again) / 2 for one in model.discover())


def test_noise_can_be_learned_before_any_class(trained, sample):
    model = Model(method=trained.method)
    model.learn(["asdf", "qwer qwer", "zzzz"], [None] * 3)
    assert model.classes == []
    model.learn(sample.items, sample.labels)
    assert model.predict(sample.items[:1])[0].best == sample.labels[0]


@pytest.mark.parametrize(
    "deed",
    [
        lambda model, sample: model.relabel(sample.items[:1], model.classes[1]),
        lambda model, sample: model.forget(examples=sample.items[:1]),
        lambda model, sample: model.forget(model.classes[0], erase=True),
        lambda model, sample: model.evaluate(),
        lambda model, sample: model.set_reject_share(0.1),
        lambda model, sample: model.rebuild("all-MiniLM-L6-v2"),
    ],
)
def test_what_a_network_cannot_do_is_refused_with_the_reason(model, sample, deed):
    with pytest.raises(InputError, match=f"the method {model.method} trains a network"):
        deed(model, sample)
    assert len(model.history()) == 1


def test_damaged_weights_are_noticed(model, path):
    with sqlite3.connect(path) as db:
        db.execute("UPDATE arrays SET checksum = 0 WHERE part = 'weights'")
    with pytest.raises(ModelFileError, match="damaged"):
        Model(path).predict(["hello"])


def test_settings_are_stored_and_a_conflict_is_an_error(path):
    Model(path, method="opencml", settings={"epochs": "3", "windows": [2]})
    assert Model(path).settings.items() >= {"epochs": 3, "seed": 0}.items()
    Model(path, method="opencml", settings={"windows": (2,)})
    with pytest.raises(InputError, match="started with epochs=3, not 4"):
        Model(path, method="opencml", settings={"epochs": 4})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "opencml", "settings": {"epoch": 3}}, "no setting epoch; choose from seed"),
        ({"method": "opencml", "settings": {"epochs": 0}}, "epochs cannot be 0"),
        ({"settings": {"epochs": 3}}, "kernel has no settings"),
        ({"method": "negotiated", "memory": 10}, "keeps no example"),
        ({"method": "negotiated", "keep_examples": True}, "keeps no example"),
        ({"method": "opencml", "device": "abacus"}, "cannot use the device"),
    ],
)
def test_bad_options_leave_no_file(path, options, message):
    with pytest.raises(InputError, match=message):
        Model(path, **options)
    assert not path.exists()


def test_opencml_keeps_a_bounded_memory_or_none(sample):
    for options, kept in [({"memory": 12}, 12), ({"keep_examples": False}, 0)]:
        model = Model(method="opencml", settings={"epochs": 1}, **options)
        model.learn(sample.items, sample.labels)
        assert (len(model.examples()), sum(model.sizes.values())) == (kept, len(sample.items))


def test_opencml_refuses_pictures(drawings):
    with pytest.raises(InputError, match="cannot learn from pictures"):
        Model(method="opencml").learn(drawings.items, drawings.labels)
