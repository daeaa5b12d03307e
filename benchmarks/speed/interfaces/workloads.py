"""Files to learn from and to answer, of each kind and size."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.protocols.data import Rows, load
from benchmarks.speed.material import Material, listed
from newkind import formats

Steps = Iterator[tuple[str, float]]
"""The name of each step, and its seconds."""

FEW = 10


@dataclass(frozen=True)
class Workload:
    """Both files have labels. Some classes of `traffic` are not in `examples`."""

    title: str
    examples: Path
    traffic: Path
    item: str | Path


def texts(name: str, kind: str, size: int, material: Material) -> Workload:
    data, random = load(material.data, name), np.random.RandomState(0)
    classes = data.train.classes[: 3 if size == FEW else None]
    known, new = np.split(classes, [len(classes) * 2 // 3])
    later = data.train.of(new.tolist())
    if size > FEW:  # so few items make a proposal only if they are of one class
        later += data.test

    def saved(rows: Rows) -> Path:
        drawn = listed(rows[random.permutation(len(rows))[:size]])
        formats.write_examples(path := material.path(".csv"), *drawn)
        return path

    examples = data.train.of(known.tolist())
    return Workload(f"{size:,} {kind}", saved(examples), saved(later), later.items[0])


def photos(size: int, material: Material) -> Workload:
    def zipped(parts: range) -> tuple[Path, Path]:
        [first, *_] = material.photos(size, (640, 427), parts)
        return Path(shutil.make_archive(str(material.path()), "zip", first.parents[1])), first

    (examples, _), (traffic, item) = zipped(range(2)), zipped(range(2, 3 if size == FEW else 6))
    return Workload(f"{size:,} photos", examples, traffic, item)


WORKLOADS: dict[str, Callable[[Material], Workload]] = {
    "few": partial(texts, "clinc150", "short texts", FEW),
    "short": partial(texts, "clinc150", "short texts", 10_000),
    "long": partial(texts, "bbc", "articles", 100),
    "japanese": partial(texts, "massive-ja", "Japanese texts", 1000),
    "photos": partial(photos, 60),
}
