"""Undo retraces any series of changes, and every state on the way is the one in the file."""

import contextlib
import random
import zlib

import numpy as np
import pytest

from newkind import InputError, Model
from newkind.methods.kernel import full_fit


def bag_of_words(texts):
    vectors = np.full((len(texts), 96), 0.01)
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word[:5].encode()) % 96] += len(word)
    return vectors


def changes(model, sample, draw):
    def some(count):
        texts = draw.sample(sorted(sample.truth), count)
        items = [{"body": t, "day": len(t) % 3} if len(t) % 5 == 0 else t for t in texts]
        return items, [label(sample.truth[text]) for text in texts]

    def label(own):
        own = draw.choice([own] * 8 + [None, "odd"])
        return (
            [one for one in (own, draw.choice([None, "urgent"])) if one]
            if model.multi_label
            else own
        )

    def name():
        return draw.choice(model.classes)

    def example():
        return [draw.choice(model.examples()).number]

    def propose(name):
        return model.propose([one.number for one in draw.sample(list(model.pool), 5)], name).id

    return [
        lambda: model.learn(*some(draw.choice([1, 3, 20])), ids=None),
        lambda: model.learn(*some(3), ids=[draw.randrange(3) for _ in range(3)]),
        lambda: model.describe(
            {draw.choice([name(), "fresh"]): draw.choice([None, "about money"])}
        ),
        lambda: model.rename(name(), f"{name()}+"),
        lambda: model.merge([name(), name()], into=draw.choice([name(), "joined"])),
        lambda: model.relabel(example(), label(name())),
        lambda: model.forget(examples=example()),
        lambda: model.forget(name()),
        lambda: model.checks.add(*some(40)),
        lambda: model.checks.remove(list(model.checks)[:2]),
        lambda: model.calibrate(draw.choice([None, 0.6])),
        lambda: model.calibrate(0.6, classes={name(): 0.7}),
        lambda: model.set_reject_share(draw.choice([None, 0, 0.2])),
        lambda: model.pool.label({q.number: label(name()) for q in model.pool.questions(5)}),
        lambda: model.accept(propose(draw.choice([name(), "found"]))),
        lambda: model.dismiss(propose("noise")),
    ]


@pytest.mark.parametrize("seed", range(8))
def test_undo_retraces_any_series_of_changes(path, sample, monkeypatch, seed):
    monkeypatch.setattr(full_fit, "ALWAYS_REFIT", 40 if seed % 4 == 1 else 2000)
    model, draw = Model(path, encoder=bag_of_words, multi_label=seed % 4 == 3), random.Random(seed)
    model.learn(sample.items, sample.labels)
    model.collect(sample.traffic, ids=range(len(sample.traffic)))

    def state(one):
        held = one.sizes, one.descriptions, one.examples(), list(one.checks), one.promise
        return *held, {item.number for item in one.pool}, one.predict(sample.test[::3])

    states = []
    for _ in range(14):
        before = state(model)
        with contextlib.suppress(InputError):
            if draw.choice(changes(model, sample, draw))().number:
                states.append(before)
        assert state(Model(path, encoder=bag_of_words)) == state(model)
    assert len(states) > 5
    for expected in reversed(states):
        model.undo()
        assert state(model) == expected
