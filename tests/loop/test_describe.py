import pytest

from newkind import InputError, Model
from newkind.methods.kernel import full_fit


@pytest.fixture
def named(sample, path):
    model = Model(path)
    model.describe(sorted(set(sample.labels)))
    return model


def test_names_alone_answer_most_known_items_and_no_unrelated_one(named, sample, path):
    answers = Model(path).predict(sample.items)
    right = [one.label == label for one, label in zip(answers, sample.labels, strict=True)]
    assert sum(right) > len(right) / 2
    assert [one.label for one in named.predict(["who won the cup?", "boil the pasta"])] == [
        None
    ] * 2
    assert set(named.sizes.values()) == {0}


def test_the_whole_loop_runs_from_names(named, sample):
    named.collect(sample.items + sample.traffic)
    assert named.explain(sample.items[0]).examples == []
    assert (len(named.map()) > 0, named.status().classes) == (True, 6)
    named.pool.label({one.number: sample.truth[one.item] for one in named.pool.questions(30)})
    for proposal in named.discover():
        if not proposal.new:
            named.accept(proposal.id)
    known = [item for item in sample.test if sample.truth[item] in sample.labels]
    assert named.evaluate(known, [sample.truth[item] for item in known]).best_accuracy > 0.85


def test_a_described_class_answers_in_a_large_model(sample, monkeypatch):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 20)
    model = Model()
    model.learn(sample.items, sample.labels)
    before = model.predict(sample.test)
    model.describe({"other_x": "wants to cancel a subscription or membership"})
    assert model.predict(["please cancel my subscription"])[0].label == "other_x"
    model.describe({"other_x": "asks for an invoice"})
    assert model.predict(["send me the invoice"])[0].label == "other_x"
    model.undo(), model.undo()
    assert model.predict(sample.test) == before


def test_a_description_lasts_through_edits_until_its_class_is_forgotten(named):
    named.describe({"REFUND": "wants money back"})
    assert named.describe({"refund": " wants  money back"}).number is None
    named.learn(["money back please"], ["refund"])
    named.forget(examples=["money back please"])
    named.rename("refund", "returns")
    named.merge(["returns", "payment_declined"], into="billing")
    assert named.descriptions["billing"] == "payment declined; wants money back"
    named.forget("billing")
    assert len(named.classes) == len(named.descriptions) == 4


@pytest.mark.parametrize(
    ("options", "classes", "cause"),
    [
        ({}, {}, "from 1 to"),
        ({}, "refund", "must be a list"),
        ({}, {" ": None}, "cannot be empty"),
        ({}, {"a": 3}, "description of 'a'"),
        ({}, {7: None}, "needs a description"),
        ({"keep_examples": False}, ["a"], "holds only sums"),
        ({"encoder": "filters"}, ["a"], "for pictures"),
    ],
)
def test_what_cannot_be_described_is_refused(options, classes, cause):
    with pytest.raises(InputError, match=cause):
        Model(**options).describe(classes)


def test_learning_says_what_share_it_expects_to_reject(sample):
    change = Model().learn(sample.items, sample.labels)
    assert 0 < change.effect.rejected < 0.2
    assert f"reject about {change.effect.rejected:.0%} of known items" in str(change)
