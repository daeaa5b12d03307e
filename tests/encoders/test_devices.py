"""The encoders on a PyTorch device. "cpu:0" takes the very code path that a GPU does."""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from newkind import InputError, Model, encoders
from newkind.arrays import unit
from newkind.encoders import prepare
from newkind.items import checking


@pytest.fixture(params=["cpu:0", "cuda"])
def device(request):
    torch = pytest.importorskip("torch")
    pytest.importorskip("transformers")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return request.param


def both(name, device):
    int8, full = encoders.load(name), encoders.load(name, device=device)
    assert full.identity == int8.identity
    weights = next(full._network.parameters())
    assert device.startswith(weights.device.type)
    return int8, full


def cosines(these, those):
    return (unit(these) * unit(those)).sum(axis=1)


def test_texts_get_nearly_the_int8_vectors(device, sample):
    int8, full = both(encoders.ENGLISH, device)
    texts = [*sample.test[::4], " ".join(sample.items[:40]), "?", "日本語"]
    vectors = full.encode(texts)
    assert cosines(vectors, int8.encode(texts)).min() > 0.97
    assert full.encode(texts[:1]) == pytest.approx(vectors[:1], abs=1e-5)
    for these, those in zip(full.tokens(texts[:3]), int8.tokens(texts[:3]), strict=True):
        assert cosines(these, those).mean() > 0.97


def test_photos_get_nearly_the_int8_vectors(device):
    int8, full = both(encoders.PICTURES, device)
    photos = checking.as_items([load_sample_image(name) for name in ("china.jpg", "flower.jpg")])
    assert cosines(full.encode(photos), int8.encode(photos)).min() > 0.97


@pytest.mark.parametrize("learned_there", [True, False])
def test_a_model_learned_on_one_device_answers_on_the_other(device, path, sample, learned_there):
    learner, other = Model(path, device=device), Model(path)
    if not learned_there:
        learner, other = other, learner
    learner.learn(sample.items, sample.labels)
    pairs = list(zip(learner.predict(sample.test), other.predict(sample.test), strict=True))
    assert np.mean([one.label == two.label for one, two in pairs]) > 0.95
    assert 0 < max(abs(one.score - two.score) for one, two in pairs) < 0.06

    other.learn(sample.traffic[:2], ["new", "new"])
    assert learner.predict(sample.traffic[:1])[0].label == "new"


def test_an_encoder_that_cannot_move_says_so(device, caplog):
    model = Model(encoder=lambda texts: [[len(text), 1] for text in texts], device=device)
    with caplog.at_level(logging.INFO, "newkind"):
        model.learn(["a", "a long one"], ["short", "long"])
    assert f"The encoder function does not move to {device}." in caplog.messages


def test_a_cache_copied_without_the_originals_finds_them_again(tmp_path):
    _, manifest = encoders.prepared(encoders.ENGLISH)
    moved = replace(manifest, source=str(tmp_path / "gone"))
    assert prepare.original(encoders.ENGLISH, moved) == Path(manifest.source)


def test_a_device_that_is_not_there_is_refused_and_leaves_no_file(path):
    with pytest.raises(InputError, match="cuda:99"):
        Model(path, device="cuda:99")
    assert not path.exists()


def test_a_device_without_the_extra_gives_the_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "newkind.encoders.on_device", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[torch\]"'):
        encoders.load(encoders.ENGLISH, device="cuda:1")
