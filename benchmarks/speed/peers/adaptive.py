"""adaptive-classifier, on each of its paths: "PyTorch", "ONNX" and "ONNX int8"."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from adaptive_classifier import AdaptiveClassifier

from benchmarks.speed.peers import ENCODER, Examples
from benchmarks.speed.rounds import Job, Round, accuracy, clocked, repeated


def predict(path: str, examples: Examples, texts: list[str]) -> Job:
    return repeated(_learned(path, *map(tuple, examples)).predict_batch, texts)


def learn(path: str, examples: Examples, test: Examples) -> Job:
    while True:
        model = _new(path)
        seconds = clocked(model.add_examples, *examples)
        yield Round(seconds, accuracy([top[0][0] for top in model.predict_batch(test[0])], test[1]))


def add(path: str, examples: Examples, classes: list[Examples]) -> Job:
    model = _learned(path, *map(tuple, examples))
    for added in classes:
        yield Round(clocked(model.add_examples, *added))


def _new(path: str) -> AdaptiveClassifier:
    model = AdaptiveClassifier(ENCODER, use_onnx=path == "ONNX")
    if model.use_onnx != (path == "ONNX"):  # it falls back with only a warning
        raise RuntimeError("the ONNX path did not load")
    return model


@cache
def _learned(path: str, texts: tuple[str, ...], labels: tuple[str, ...]) -> AdaptiveClassifier:
    if path != "ONNX int8":
        model = _new(path)
        model.add_examples(list(texts), list(labels))
        return model
    # It quantises only when a classifier that runs on PyTorch is saved.
    with TemporaryDirectory() as folder:
        _learned("PyTorch", texts, labels).save(folder)
        model = AdaptiveClassifier.load(folder)
    if not model.use_onnx or "quantized" not in Path(model.model.path).name:
        raise RuntimeError("the int8 path did not load")
    return model
