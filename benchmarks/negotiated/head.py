"""The method as a head on the default text encoder, beside the default method."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.negotiated.results import heading, row, spread
from benchmarks.negotiated.runs import Runs
from benchmarks.protocols import classifying
from benchmarks.protocols.classifying import Figures, Start
from benchmarks.protocols.data import Dataset, load
from newkind import Model


def head(runs: Runs, sets: list[str]) -> Iterator[str]:
    """Texts: few examples, small later tasks, and known or unknown."""
    yield from heading("Set", "Measure", "negotiated", "Default method")
    for name in sets or ["banking77", "clinc150"]:
        data = load(runs.data / "text", name)
        for protocol in (ten_a_class, ten_tasks, one_at_a_time, half_known):
            ours, default = [], []
            for seed in range(runs.seeds):
                settings = runs.settings | {"seed": seed}
                start = partial(Model, method="negotiated", settings=settings)
                ours.append(protocol(start, data, seed))
                default.append(protocol(Model, data, seed))
            for key in ours[0]:
                yield row(
                    name, key, *(spread([one[key] for one in way]) for way in (ours, default))
                )


def ten_a_class(start: Start, data: Dataset, seed: int) -> Figures:
    figures = classifying.full(start, _cut(data, seed, 10), seed)
    return {f"Ten a class: {key}": figure for key, figure in figures.items()}


def ten_tasks(start: Start, data: Dataset, seed: int) -> Figures:
    return {"Ten tasks: accuracy": classifying.steps(start, _cut(data, seed), seed)["accuracy"]}


def one_at_a_time(start: Start, data: Dataset, seed: int) -> Figures:
    """A fifth of the classes come later, each alone with 15 examples, as accepted proposals do."""
    late = data.known(0.2, seed)
    early = sorted(set(data.train.classes) - set(late))
    model = classifying.learned(start, _cut(data, seed).train.of(early))
    for label in late:
        rows = data.train.of([label]).draw(15, np.random.RandomState(seed))[0]
        model.learn(rows.items, rows.labels)
    tests = {"early": data.test.of(early), "late": data.test.of(late)}
    return {
        f"One at a time: {name} classes": 100
        * np.mean(classifying.best(model, rows) == rows.labels)
        for name, rows in tests.items()
    }


def half_known(start: Start, data: Dataset, seed: int) -> Figures:
    model = classifying.learned(start, _cut(data, seed).train.of(data.known(0.5, seed)))
    return {"Half known: macro-F1": classifying.open_world(model, data.test)[1]}


def _cut(data: Dataset, seed: int, a_class: int = 30) -> Dataset:
    return Dataset(data.name, data.train.draw(a_class, np.random.RandomState(seed))[0], data.test)
