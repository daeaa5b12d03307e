"""With several labels, an item can have known classes and still show a new one."""

import random

import pytest

from newkind import Model


def pairs(sample, firsts, seconds, count, seed):
    draw = random.Random(seed)
    chosen = [(draw.choice(firsts), draw.choice(seconds)) for _ in range(count)]
    return {". Also, ".join(two): sorted({sample.truth[one] for one in two}) for two in chosen}


@pytest.fixture
def known(sample):
    return [text for text, label in sample.truth.items() if label in sample.labels]


@pytest.fixture
def tagger(sample, known):
    model, examples = Model(multi_label=True), pairs(sample, known, known, 200, 0)
    model.learn(list(examples), list(examples.values()))
    model.collect(list(pairs(sample, known, known, 100, 1)))
    return model


def test_a_new_class_is_found_beside_known_ones_and_learned_with_them(sample, known, tagger):
    new = [text for text, label in sample.truth.items() if label == "discount_code"]
    traffic = pairs(sample, known, new, 50, 2)
    assert sum(bool(one.labels) for one in tagger.collect(list(traffic))) > 25
    proposal = next(one for one in tagger.discover() if one.new)
    assert sum(item in traffic for item in proposal.items) >= max(25, 0.9 * len(proposal.items))
    tagger.accept(proposal.id, name="discount_code")
    later = pairs(sample, known, new, 40, 3)
    assert tagger.evaluate(list(later), list(later.values())).micro_f1 > 0.85


def test_more_of_the_same_is_no_new_class(tagger):
    assert [one for one in tagger.discover() if one.new] == []
