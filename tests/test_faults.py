"""Faults that users report in similar tools. Each check runs on every setup that it applies to.

A new method, encoder or mode joins with one line in SETUPS.
"""

import json
import random
import zlib
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pytest

from newkind import Model, NotFoundError


def bag_of_words(texts):
    vectors = np.zeros((len(texts), 256))
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word[:5].encode()) % 256] += len(word)
    return vectors


@dataclass
class Setup:
    options: dict = field(default_factory=dict)
    data: str = "sample"
    """The fixture that gives the items."""
    lacks: tuple = ()
    """What this setup does not promise: "order", "steps", "stored encoder", "meaning",
    "one example" or "first items" (that any number can start a model)."""


SETUPS = {
    "default": Setup(),
    "function": Setup({"encoder": bag_of_words}, lacks=("stored encoder", "meaning")),
    "pictures": Setup(data="drawings"),
    "filters": Setup({"encoder": "filters"}, "drawings", ("steps", "one example", "first items")),
    "sums": Setup({"keep_examples": False}, lacks=("one example",)),
    "memory": Setup({"memory": 54}, lacks=("steps",)),
    "opencml": Setup({"method": "opencml"}, lacks=("steps",)),
    "negotiated": Setup({"method": "negotiated"}, lacks=("steps",)),
}


def needs(*promises):
    names = [name for name, setup in SETUPS.items() if not set(promises) & set(setup.lacks)]
    return pytest.mark.parametrize("setup", names, indirect=True)


@pytest.fixture
def setup(request):
    if "method" in SETUPS[request.param].options:
        pytest.importorskip("torch")
    return SETUPS[request.param]


@pytest.fixture
def data(request, setup):
    return request.getfixturevalue(setup.data)


@pytest.fixture
def start(setup):
    return lambda path=None: Model(path, **setup.options)


@pytest.fixture(scope="module")
def learned():
    """Each setup's model, learned once."""
    return {}


@pytest.fixture
def model(setup, start, data, path, learned):
    if id(setup) not in learned:
        learned[id(setup)] = start()
        learned[id(setup)].learn(data.items, data.labels)
    learned[id(setup)].backup(path)
    return start(path)


def of_class(data, label):
    return [item for item in data.items if data.truth[item] == label]


@needs("stored encoder")
def test_a_new_process_finds_the_same_model(model, data, path, python):
    model.collect(data.traffic)
    code = """if True:
        import json, pathlib, sys, newkind
        model = newkind.Model(sys.argv[1])
        items = map(pathlib.Path if model.kind == "picture" else str, json.loads(sys.argv[2]))
        answers = [[p.label, p.score, p.confidence] for p in model.predict(items)]
        print(json.dumps([answers, model.threshold, model.classes, len(model.pool)]))"""
    answers = [[p.label, p.score, p.confidence] for p in model.predict(data.test)]
    there = json.loads(python(code, path, json.dumps(data.test, default=str)).finish())
    assert there == [answers, model.threshold, model.classes, len(model.pool)]


@needs()
def test_reopening_gives_the_same_answers(model, start, data, path):
    assert start(path).predict(data.test) == model.predict(data.test)


@needs()
@pytest.mark.parametrize("size", [1, 7])
def test_answers_do_not_depend_on_the_batch(model, data, size, assert_same_answers):
    batches = [data.test[start : start + size] for start in range(0, len(data.test), size)]
    in_batches = [answer for batch in batches for answer in model.predict(batch)]
    assert_same_answers(in_batches, model.predict(data.test))


@needs("meaning")
def test_a_new_class_leaves_the_old_ones_working(model, data):
    old = [item for item in data.test if data.truth[item] in model.classes]
    new = [item for item in data.traffic if data.truth[item] not in [*model.classes, "other"]]

    def accuracy():
        return np.mean(
            [p.best == data.truth[i] for i, p in zip(old, model.predict(old), strict=True)]
        )

    before = accuracy()
    model.learn(new, [data.truth[item] for item in new])
    assert accuracy() >= before - 0.03
    assert before > 0.8


@needs("order", "steps")
def test_learning_in_steps_equals_learning_at_once(model, start, data, assert_same_answers):
    stepwise = start()
    for label in reversed(model.classes):
        stepwise.learn(of_class(data, label), [label] * len(of_class(data, label)))
    assert_same_answers(stepwise.predict(data.test), model.predict(data.test))


@needs("order")
def test_the_order_of_rows_does_not_matter(model, start, data, assert_same_answers):
    items = random.Random(0).sample(data.items, len(data.items))
    shuffled = start()
    shuffled.learn(items, [data.truth[item] for item in items])
    assert_same_answers(shuffled.predict(data.test), model.predict(data.test))


@needs("meaning")
def test_one_class_is_this_or_unknown(start, data):
    model, label = start(), data.labels[0]
    model.learn(of_class(data, label), [label] * len(of_class(data, label)))
    verdicts = Counter(
        (data.truth[item] == label, answer.label == label)
        for item, answer in zip(data.test, model.predict(data.test), strict=True)
    )
    assert verdicts[True, True] > 2 * verdicts[True, False]
    assert verdicts[False, False] > 5 * verdicts[False, True]


@needs("one example")
def test_one_example_is_enough(start, data):
    model = start()
    model.learn(data.items[:1], ["first"])
    assert model.predict(data.items[:1])[0].label == "first"
    model.learn(data.items[-1:], ["last"])
    assert [p.label for p in model.predict([data.items[0], data.items[-1]])] == ["first", "last"]


@needs()
def test_scores_travel_with_their_labels(model, data):
    for answer in model.predict(data.test):
        labels, chances = zip(*answer.ranking, strict=True)
        assert answer.ranking[0] == (answer.best, answer.confidence)
        assert answer.label in (answer.best, None)
        assert sorted(labels) == model.classes
        assert list(chances) == sorted(chances, reverse=True)
        assert 0 <= sum(chances) <= 1 + 1e-5


@needs()
@pytest.mark.parametrize("names", [[10, -1, 0, 2], ["unknown", "None", "NA", "007"]])
def test_labels_come_back_as_they_were_given(start, data, path, names):
    groups = [of_class(data, label) for label in sorted(set(data.labels))[: len(names)]]
    labels = [name for name, group in zip(names, groups, strict=True) for _ in group]
    items = [item for group in groups for item in group]
    start(path).learn(items, labels)
    assert start(path).classes == sorted(names)
    answers = [p.best for p in start(path).predict([group[0] for group in groups])]
    assert [(type(label), label) for label in answers] == [(type(name), name) for name in names]


@needs()
def test_a_blank_is_unknown_keeps_its_row_and_is_not_pooled(model, data):
    kept = model.examples()[0].item if model.keep_examples else data.items[0]
    answers = model.collect(["", kept, " \n\t", None])
    assert [answer.label for answer in answers] == [None, data.truth[kept], None, None]
    assert len(model.pool) == 0


@needs()
def test_collecting_changes_no_answer(model, data):
    before = model.predict(data.test)
    model.collect(data.traffic)
    model.discover()
    assert model.predict(data.test) == before


@needs("first items")
@pytest.mark.parametrize("count", [0, 1, 2, 5, 6, 10])
def test_discovery_copes_with_few_items(start, data, count):
    model = start()
    model.collect(data.traffic[-count - 9 : -9])
    assert sum(proposal.size for proposal in model.discover()) <= count


@needs()
def test_copies_of_one_item_are_no_class(model, data):
    unknown = [item for item in data.traffic if model.predict([item])[0].label is None]
    model.collect(unknown[-1:] * 40, ids=range(40))
    assert len(model.pool) == 40
    assert model.discover() == []


@needs("meaning")
def test_items_leave_the_pool_once_and_other_proposals_stay_put(model, data):
    model.collect(data.traffic)
    first, second, *rest = model.discover()
    pooled, learned = len(model.pool), len(model.examples())
    accepted = model.accept(first.id)
    unknown = sum(answer.label is None for answer in model.collect(data.test[:5]))
    model.dismiss(second.id)
    assert len(model.pool) == pooled + (5 if model.relearns else unknown) - first.size - second.size
    assert accepted.counts["examples"] == first.size
    most = model.memory or (np.inf if model.keep_examples else 0)
    assert len(model.examples()) == min(learned + first.size + second.size, most)
    assert [(p.id, p.name, p.items) for p in model.proposals] == [
        (p.id, p.name, p.items) for p in rest
    ]
    with pytest.raises(NotFoundError, match=f"no proposal {first.id}"):
        model.accept(first.id)
