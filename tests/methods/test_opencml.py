import logging
import math
import shutil

import numpy as np
import pytest

from newkind import EncoderError, InputError, Model, encoders
from newkind.encoders.encoded import Encoded
from newkind.methods.network import Setup, Task

torch = pytest.importorskip("torch")

from newkind.methods.opencml import (
    OpenCML,
    loss,
    tokens,
)
from newkind.methods.opencml.cnn import TextCNN
from newkind.methods.opencml.settings import OpenCMLSettings

LN2, LN3 = math.log(2), math.log(3)
UNSEEN = ["cancel_subscription", "discount_code", "invoice_request"]
QUICK = {"epochs": 2, "filters": 8, "hidden": 16}


def setup(**settings):
    return Setup(OpenCMLSettings(**settings), "cpu", lambda: encoders.load(encoders.ENGLISH))


def task(texts, outputs):
    items = Encoded(np.zeros((len(texts), 1), np.float32), texts)
    return Task(items, np.array(outputs), max(outputs) + 1)


def texts_of(sample, label):
    return [item for item in sample.traffic if sample.truth[item] == label]


def accuracy(model, sample, labels):
    items = [item for item in sample.test if sample.truth[item] in labels]
    return np.mean(
        [p.label == sample.truth[i] for i, p in zip(items, model.predict(items), strict=True)]
    )


@pytest.fixture(scope="module")
def first_round(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("opencml") / "first.nk"
    with Model(path, method="opencml") as model:
        model.learn(sample.items, sample.labels)
    return path


@pytest.fixture
def model(first_round, path):
    with Model(shutil.copy(first_round, path)) as model:
        yield model


@pytest.fixture
def tiny():
    """Over tokens (x, y), the first filter gives x and the second y + the next x - 1."""
    settings = OpenCMLSettings(windows=(1, 2), filters=1, hidden=2)
    cnn = TextCNN(2, 1, settings, np.random.default_rng(0))
    weights = {
        "convolutions.0": ([[1, 0]], [0]),
        "convolutions.1": ([[0, 1, 1, 0]], [-1]),
        "hidden": ([[1, 1], [1, -1]], [0, 0]),
        "output": ([[1, 10]], [-5]),
    }
    cnn.load_state_dict(
        {
            f"{layer}.{name}": torch.tensor(values, dtype=torch.float32)
            for layer, pair in weights.items()
            for name, values in zip(("weight", "bias"), pair, strict=True)
        }
    )
    return cnn


def test_the_cnn_by_hand(tiny):
    up, right, left = [0.0, 7.0], [5.0, 0.0], [-1.0, 0.0]  # each is scaled to length 2
    texts = [torch.tensor(text) for text in ([up, right], [up], [right], [left])]
    # The lone `up` must not see the `right` that follows it, which would give 3 for 1.
    assert tiny.features(texts).tolist() == [[2, 3], [0, 1], [2, 0], [0, 0]]
    assert tiny(texts).flatten().tolist() == [5 - 5, 1 - 5, 2 + 20 - 5, -5]


def test_growing_keeps_the_old_outputs_and_the_old_network(tiny):
    texts = [torch.tensor([[1.0, 0.0]])]
    assert tiny.grown(3, np.random.default_rng(0))(texts)[0, 0] == 17
    assert tiny(texts).shape == (1, 1)


def test_one_vs_rest_by_hand():
    logits = torch.tensor([[LN3, 0], [LN3, LN3]])  # sigmoids of 3/4, 1/2 and 3/4, 3/4
    expected = -(math.log(3 / 4 * 1 / 2) + math.log(1 / 4 * 3 / 4)) / 2
    assert loss.one_vs_rest(logits, torch.tensor([0, 1])).item() == pytest.approx(expected)


def test_distillation_raises_both_scores_to_one_over_t():
    # At T = 2, 0.9 : 0.1 becomes 3 : 1, and 0.8 : 0.2 becomes 2 : 1.
    old, new = torch.tensor([[0.9]]).logit(), torch.tensor([[0.8]]).logit()
    expected = -(3 / 4 * math.log(2 / 3) + 1 / 4 * math.log(1 / 3))
    assert loss.distillation(new, old, 2).item() == pytest.approx(expected)


def test_only_the_earlier_outputs_are_distilled():
    logits, outputs = torch.zeros(1, 3), torch.tensor([2])  # every term is ln 2
    for earlier, weight, terms in [(0, 1, 3), (2, 1, 5), (2, 0.5, 4)]:
        total = loss.cross_distilled(logits, outputs, torch.ones(1, earlier), 2, weight)
        assert total.item() == pytest.approx(terms * LN2)


def test_distillation_holds_the_old_scores(sample):
    texts, outputs = sample.items, np.unique(sample.labels, return_inverse=True)[1].tolist()
    first = OpenCML.train(task(texts, outputs), None, setup(epochs=3))
    relabelled = task(texts, [6 if output == 0 else output for output in outputs])
    drifts = []
    for weight in (0, 20):
        second = OpenCML.train(relabelled, first, setup(epochs=3, distillation=weight))
        change = second.scores(relabelled.items)[:, :6] - first.scores(relabelled.items)
        drifts.append(abs(change).max(axis=1)[np.equal(outputs, 0)].mean())
    assert drifts[1] < drifts[0] / 2


def test_a_whole_round(model, sample):
    old = model.classes
    assert accuracy(model, sample, old) > 0.75
    answers = model.collect(sample.traffic)
    assert all((answer.label is None) == (answer.score < 0.5) for answer in answers)
    proposals = [proposal for proposal in model.discover() if proposal.new]
    for proposal in proposals:
        model.proposals.rename(proposal.id, sample.truth[proposal.items[0]])
    model.accept([proposal.id for proposal in proposals])
    new = set(model.classes) - set(old)
    assert len(new) >= 2
    assert new <= set(UNSEEN)
    assert accuracy(model, sample, new) > 0.75
    assert accuracy(model, sample, old) > 0.75


def test_what_was_dismissed_is_not_proposed_again(model, sample):
    model.collect(texts_of(sample, "discount_code"))
    model.dismiss([proposal.id for proposal in model.discover()])
    answers = model.collect([f"Hello. {text}" for text in texts_of(sample, "discount_code")])
    assert np.mean([answer.label is None for answer in answers]) > 0.8
    assert model.discover() == []


def test_training_after_a_reload_equals_training_without_one(sample):
    first = OpenCML.train(task(sample.items[:8], [0, 1] * 4), None, setup(**QUICK))
    reloaded = OpenCML.restore(first.arrays(), setup(**QUICK))
    later = task(sample.items[4:13], [0, 1, 2] * 3)
    one, other = (OpenCML.train(later, start, setup(**QUICK)) for start in (first, reloaded))
    np.testing.assert_equal(dict(one.arrays()), dict(other.arrays()))
    np.testing.assert_equal(dict(first.arrays()), dict(reloaded.arrays()))


def test_the_seed_alone_decides_and_the_global_one_is_untouched(sample):
    state, training = torch.get_rng_state(), task(sample.items[:4], [0, 1, 0, 1])
    one, same, other = (
        OpenCML.train(training, None, setup(seed=seed, **QUICK)).scores(training.items)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(one, same)
    assert not np.allclose(one, other)
    assert torch.equal(state, torch.get_rng_state())


def test_an_answer_does_not_depend_on_the_batch(model, sample, assert_same_answers):
    texts = [*sample.test[:5], "?", "parcel " * 2000]
    assert_same_answers(model.predict(texts), [model.predict([text])[0] for text in texts], 1e-5)


def test_tokens_that_outgrow_memory_train_the_same_network(sample, monkeypatch):
    training = task(sample.items[:6], [0, 1] * 3)
    in_memory = OpenCML.train(training, None, setup(**QUICK)).arrays()
    monkeypatch.setattr(tokens, "MOST_BYTES", 20_000)
    monkeypatch.setattr(tokens, "TEXTS_A_BLOCK", 4)
    np.testing.assert_equal(dict(OpenCML.train(training, None, setup(**QUICK)).arrays()), in_memory)


def test_one_class_then_one_example_a_class_then_no_new_class():
    model = Model(method="opencml")
    model.learn(["where is my parcel"], ["parcel"])
    answers = model.predict(["where is my parcel", "who won the match last night"])
    assert [answer.label for answer in answers] == ["parcel", None]
    model.learn(["reset my password"], ["password"])
    model.learn(["my order has not arrived"], ["parcel"])
    answers = model.predict(["my order has not arrived", "reset my password"])
    assert [answer.label for answer in answers] == ["parcel", "password"]


def test_without_a_memory_it_warns_of_forgetting(sample, caplog):
    model = Model(method="opencml", keep_examples=False, settings=QUICK)
    model.learn(sample.items, sample.labels)
    with caplog.at_level(logging.WARNING, "newkind"):
        model.learn(texts_of(sample, UNSEEN[0]), [UNSEEN[0]] * len(texts_of(sample, UNSEEN[0])))
    assert "forgets" in caplog.text


@pytest.mark.parametrize("settings", [{"windows": []}, {"threshold": 1}, {"temperature": 0}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Model(method="opencml", settings=settings)


def test_training_that_diverges_changes_nothing():
    model = Model(method="opencml", settings=QUICK | {"learning_rate": 1e30})
    with pytest.raises(InputError, match="learning_rate"):
        model.learn(["one", "two"], ["a", "b"])
    assert model.classes == []


def test_an_encoder_without_token_vectors_is_refused():
    model = Model(method="opencml", encoder=lambda texts: [[len(text), 1] for text in texts])
    with pytest.raises(EncoderError, match="each token"):
        model.learn(["one", "three"], ["a", "b"])
