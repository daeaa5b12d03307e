"""The picture protocols, as Markdown: python -m benchmarks.pictures PROTOCOL --data FOLDER"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

import newkind
from benchmarks.protocols import classifying, discovering
from benchmarks.protocols.data import Dataset, Rows
from newkind import Model, encoders
from newkind.items import checking

# The other sets' official order is alphabetical.
FASHION = [
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
]
LOOP_CLASSES = 40


def load(folder: Path, name: str) -> Dataset:
    parts = (newkind.read(folder / name / f"{part}.parquet") for part in ("train", "test"))
    return Dataset(
        name, *(Rows(np.array(p.items, object), np.array(p.labels, object)) for p in parts)
    )


def official_order(data: Dataset) -> list[str]:
    return FASHION if data.name == "fashion-mnist" else data.train.classes


def subset(data: Dataset, tests_a_class: int) -> Dataset:
    """A hundred examples a class."""
    random = np.random.RandomState(0)
    return Dataset(
        data.name, data.train.draw(100, random)[0], data.test.draw(tests_a_class, random)[0]
    )


def five_tasks(data: Dataset, **options: str) -> str:
    """Learn a fifth of the classes at a time, in their order, keeping no example."""
    classes = official_order(data)
    wall, cpu = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        with Model(path := Path(folder, "m.nk"), keep_examples=False, **options) as model:
            for task in np.array_split(classes, 5):
                rows = data.train.of(task.tolist())
                model.learn(rows.items, rows.labels)
            if model.classes != data.train.classes:
                raise ValueError(f"{data.name} has other classes than {classes}")
            accuracy = np.mean(classifying.best(model, data.test) == data.test.labels)
        megabytes = path.stat().st_size / 1e6
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return (
        f"| {data.name} | {accuracy:.2%} | {wall:.0f} s | {cpu:.0f} s of CPU | {megabytes:.0f} MB |"
    )


def filters(folder: Path, sets: list[str]) -> Iterator[str]:
    for name in sets or ["mnist", "fashion-mnist", "cifar10", "cifar100"]:
        yield five_tasks(load(folder, name), encoder="filters")


def pretrained(folder: Path, sets: list[str]) -> Iterator[str]:
    for name in sets or ["cifar10", "cifar100"]:
        data = load(folder, name)
        yield five_tasks(subset(data, 2000 // len(data.train.classes)))


def loop(folder: Path, sets: list[str]) -> Iterator[str]:
    """Known or unknown, and the loop with a reviewer, on the default encoder's vectors."""
    data = subset(load(folder, "cifar100"), 20)
    classes = data.known(LOOP_CLASSES / 100, 0)
    data = Dataset(data.name, data.train.of(classes), data.test.of(classes))
    encoder, vectors = encoders.load(encoders.PICTURES), {}

    def remembering(images: list[Image.Image]) -> list[np.ndarray]:
        if new := [image for image in images if image.tobytes() not in vectors]:
            encoded = encoder.encode(checking.as_items(new))
            vectors.update(zip(map(Image.Image.tobytes, new), encoded, strict=True))
        return [vectors[image.tobytes()] for image in images]

    for protocol in (classifying.rejection, discovering.reviewer):
        runs = [protocol(lambda: Model(encoder=remembering), data, seed) for seed in range(5)]
        yield from (f"| {key} | {fmean(run[key] for run in runs):.1f} |" for key in runs[0])
    everything = classifying.full(lambda: Model(encoder=remembering), data, 0)
    yield f"| accuracy, had every label been given | {everything['accuracy']:.1f} |"


if __name__ == "__main__":
    protocols = {one.__name__: one for one in (filters, pretrained, loop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", choices=protocols)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.parquet")
    parser.add_argument("--sets", nargs="+", default=[])
    arguments = parser.parse_args()
    for line in protocols[arguments.protocol](arguments.data, arguments.sets):
        print(line, flush=True)
