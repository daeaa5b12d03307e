import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from newkind import EncoderError, Model, encoders
from newkind.encoders import cache

LOAD = "from newkind import encoders; print(encoders.load(__import__('sys').argv[1]).identity)"


@pytest.fixture(scope="module")
def encoder():
    return encoders.load(encoders.ENGLISH)


@pytest.fixture(scope="module")
def source(encoder):
    return Path(encoders.prepared(encoders.ENGLISH)[1].source)


@pytest.fixture
def folder(source, tmp_path, monkeypatch):
    """A user's own copy of the encoder, and an empty cache."""
    monkeypatch.setenv("NEWKIND_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(source, tmp_path / "my encoder")


def plain_bert(weights, tokens):
    """The encoder in full precision, with nothing fused or batched."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][tokens]
    x = x + weights["embeddings.position_embeddings.weight"][: len(tokens)]
    x = normalised(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(6)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(-1, 12, 32).transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        heads = softmax(q @ k.transpose(0, 2, 1) / 32**0.5, axis=2) @ v
        attended = dense(np.hstack(heads), f"{layer}.attention.output.dense")
        x = normalised(x + attended, f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + erf(wide / 2**0.5)) / 2
        x = normalised(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))


def test_int8_is_close_to_full_precision(encoder, source, sample):
    weights = load_file(source / "model.safetensors")
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.no_padding()
    texts = sample.test[::6]
    exact = np.array([plain_bert(weights, tokenizer.encode(text).ids) for text in texts])
    assert (exact * encoder.encode(texts)).sum(axis=1).min() > 0.985


def test_a_vector_is_bit_identical_whatever_its_batch_mates(encoder, sample):
    texts = [*sample.items, "word " * 700, "?", "日本語"]
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert np.array_equal(encoder.encode(texts), alone)


def test_the_deciding_sentence_may_come_last(sample):
    filler = " ".join(
        f"On day {day} I went for a walk and the weather was mild." for day in range(40)
    )
    model = Model()
    model.learn([f"{filler} {item}" for item in sample.items], sample.labels)
    known = [item for item in sample.test if sample.truth[item] in model.classes]
    answers = model.predict([f"{filler} {item}" for item in known])
    assert np.mean([a.best == sample.truth[i] for a, i in zip(answers, known, strict=True)]) > 0.85


@pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")
def test_memory_levels_off_even_after_a_megabyte_of_text(python):
    code = """if True:
        import random, resource, sys, newkind
        model = newkind.Model()
        model.learn(["my parcel is late", "refund me"], ["late", "refund"])
        def peak(rounds):
            for _ in range(rounds):
                model.predict(["word " * random.randrange(1, 250) for _ in range(20)])
            kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            return kilobytes / (1024 ** 2 if sys.platform == "darwin" else 1024)
        warm = peak(2)
        model.predict(["characteristics responsibilities " * 31_000])
        after_long = peak(0)
        print(warm, after_long, peak(6))"""
    warm, after_long, later = map(float, python(code).finish().split())
    assert after_long - warm < 300
    assert later - after_long < 10


def test_a_cached_encoder_needs_no_network_and_no_torch(encoder, python):
    code = """if True:
        import sys
        def guard(event, arguments):
            assert not event.startswith(("socket.connect", "socket.getaddrinfo")), event
        sys.addaudithook(guard)
        import newkind
        model = newkind.Model()
        model.learn(["my parcel is late", "refund me"], ["late", "refund"])
        [answer] = model.predict(["late parcel"])
        print(answer.label, {"torch", "huggingface_hub"} & set(sys.modules))"""
    assert python(code).finish().strip() == "late set()"


def test_two_processes_can_prepare_at_once(folder, python, encoder):
    outputs = {process.finish() for process in [python(LOAD, folder) for _ in range(2)]}
    assert len(outputs) == 1
    assert encoder.identity.fingerprint in outputs.pop()
    assert len([entry for entry in cache.cache_folder().iterdir() if entry.is_dir()]) == 1


def test_a_folder_with_the_same_weights_is_the_same_encoder(model, path, sample, folder):
    assert Model(path, encoder=folder).predict(sample.test) == model.predict(sample.test)


@pytest.mark.parametrize("what", ["weights", "pooling"])
def test_a_changed_encoder_is_refused(folder, path, what):
    Model(path, encoder=folder).learn(["my parcel is late"], ["late"])
    if what == "weights":
        weights = load_file(folder / "model.safetensors")
        weights["embeddings.LayerNorm.bias"] += 0.01
        save_file(weights, folder / "model.safetensors")
    else:
        (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": "cls"}))
    with pytest.raises(EncoderError, match="other vectors"):
        Model(path).predict(["late"])


def test_the_pooling_is_where_modules_json_says(folder, encoder):
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": "cls"}))
    first_token = encoders.load(folder).identity.fingerprint
    (folder / "1_Pooling").rename(folder / "pool")
    modules = folder / "modules.json"
    modules.write_text(modules.read_text().replace("1_Pooling", "pool"))
    assert encoders.load(folder).identity.fingerprint == first_token != encoder.identity.fingerprint


def test_e5_reads_its_prefix_unless_the_model_learned_without(folder, path, sample, encoder):
    Model(path, encoder=folder).learn(sample.items, sample.labels)
    without = Model(path).predict(sample.test)
    e5 = folder.rename(folder.with_name("e5-small-v2"))
    half = "word " * 200
    vectors = encoders.load(e5).encode(["hello", half * 2])
    assert vectors == pytest.approx(encoder.encode(["query: hello", f"query: {half}"]), abs=1e-6)

    model = Model(path, encoder=e5)
    assert model.predict(sample.test) == without
    model.rebuild(e5)
    assert Model(path).predict(sample.test) == model.predict(sample.test) != without


@pytest.mark.parametrize(
    ("name", "cause"), [("./missing", "does not exist"), ("no such/name!", "nor a Hub name")]
)
def test_a_bad_encoder_name_is_explained_and_leaves_no_file(path, name, cause):
    with pytest.raises(EncoderError, match=cause):
        Model(path, encoder=name)
    assert not path.exists()


def test_a_function_is_passed_again_and_checked(path):
    def letters(texts):
        return [[text.count(letter) for letter in "abcdefghijklmnopqrst"] for text in texts]

    Model(path, encoder=letters).learn(["abba", "tots"], ["a", "t"])
    assert Model(path, encoder=letters).predict(["abba"])[0].label == "a"
    assert Model(path).classes == ["a", "t"]
    with pytest.raises(EncoderError, match="same function"):
        Model(path).predict(["abba"])
    with pytest.raises(EncoderError, match="other vectors"):
        Model(path, encoder=lambda texts: np.flip(letters(texts), axis=1))
    with pytest.raises(EncoderError, match="other vectors"):
        Model(path, encoder=encoders.ENGLISH)


@pytest.mark.parametrize(("vectors", "cause"), [([1, 2], "shape"), ([[np.nan]], "NaN")])
def test_a_function_that_gives_bad_vectors_is_refused(vectors, cause):
    with pytest.raises(EncoderError, match=cause):
        Model(encoder=lambda texts: vectors)


def test_another_architecture_runs_on_pytorch_or_says_how_to(folder, sample, encoder):
    (folder / "sentence_bert_config.json").write_text(
        '{"max_seq_length": 256, "do_lower_case": true}'
    )
    try:
        import sentence_transformers  # noqa: F401
    except ImportError:
        with pytest.raises(EncoderError, match=r"pip install .*\[torch\]"):
            encoders.load(folder)
    else:
        texts = [sample.items[0], " ".join(sample.items)]
        assert (encoders.load(folder).encode(texts) * encoder.encode(texts)).sum(
            axis=1
        ).min() > 0.97
