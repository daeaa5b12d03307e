"""Learn a picture set task by task. Runs are kept in a folder, so that the results share them."""

import json
import sys
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import pictures
from benchmarks.protocols import classifying
from benchmarks.protocols.data import Dataset, Rows
from newkind import Model
from newkind.methods.negotiated.settings import PRESETS

TEN = "cifar100-ten"
"""The notebooks' CIFAR-100: only the last two classes of each task are trained and tested."""
TEN_CLASSES = [number for number in range(100) if number % 20 >= 18]
TASKS = 5
OFF = {"rate": 0, "schedule": "constant"}


@dataclass(frozen=True)
class Run:
    file: Path
    """The model after its last task."""
    accuracies: list[list[float]]
    """After each task, on each task so far, in percent."""

    @property
    def final(self) -> float:
        return float(np.mean(self.accuracies[-1]))

    @property
    def incremental(self) -> float:
        return float(np.mean([np.mean(step) for step in self.accuracies]))

    @property
    def forgetting(self) -> float:
        return self.accuracies[0][0] - self.accuracies[-1][0]


@dataclass(frozen=True)
class Runs:
    data: Path
    folder: Path
    seeds: int
    settings: dict[str, Any]
    """For every run, in place of the published ones."""

    def of_each_seed(self, name: str, **own: Any) -> list[Run]:
        return [self.of(name, seed, **own) for seed in range(self.seeds)]

    def of(self, name: str, seed: int, *, tasks: int = TASKS, **own: Any) -> Run:
        settings = {"network": name.removesuffix("-ten"), "seed": seed} | self.settings | own
        if settings.get("rate") == PRESETS[settings["network"]].rate:
            del settings["rate"]  # the same run as the published one
        key = ",".join([name, f"tasks={tasks}", *(f"{k}={settings[k]}" for k in sorted(settings))])
        file, record = self.folder / f"{key}.nk", self.folder / f"{key}.json"
        if not record.exists():
            data, start = numbered(self.data, name), time.process_time()
            self.folder.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)  # of a run that was cut short
            with Model(file, method="negotiated", settings=settings) as model:
                record.write_text(json.dumps(_task_by_task(model, data, tasks)))
            print(f"{key}: {time.process_time() - start:.0f} s of CPU", file=sys.stderr)
        return Run(file, json.loads(record.read_text()))


@lru_cache(maxsize=1)
def numbered(folder: Path, name: str) -> Dataset:
    """The set with its classes' official numbers as labels."""
    data = pictures.load(folder / "image", name.removesuffix("-ten"))
    numbers = {label: number for number, label in enumerate(pictures.official_order(data))}
    train, test = (
        Rows(rows.items, np.array([numbers[label] for label in rows.labels], object))
        for rows in (data.train, data.test)
    )
    if name != TEN:
        return Dataset(name, train, test)
    # The other ninety hold codes too, as in the notebooks. To get one, a class needs an example.
    others = train.of(sorted(set(range(100)) - set(TEN_CLASSES)))
    one_each = others.draw(1, np.random.RandomState(0))[0]
    return Dataset(name, train.of(TEN_CLASSES) + one_each, test.of(TEN_CLASSES))


def _task_by_task(model: Model, data: Dataset, tasks: int) -> list[list[float]]:
    tests, accuracies = [], []
    for classes in np.array_split(data.train.classes, tasks):
        rows = data.train.of(classes.tolist())
        model.learn(rows.items, rows.labels)
        tests.append(data.test.of(classes.tolist()))
        accuracies.append([100 * np.mean(classifying.best(model, t) == t.labels) for t in tests])
    return accuracies
