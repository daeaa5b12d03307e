"""The published networks in an open world, which the paper does not try."""

from collections.abc import Iterator

import numpy as np

from benchmarks.negotiated.results import GREY, heading, row, spread
from benchmarks.negotiated.runs import Runs, numbered
from benchmarks.protocols import classifying
from benchmarks.protocols.data import Dataset, Rows
from newkind import Model


def lone(runs: Runs, sets: list[str]) -> Iterator[str]:
    """Six classes of 500 pictures, and then the others one at a time, with 100 each."""
    yield from heading("Set", "Decoys", "Macro-F1 with six known", "Final accuracy")
    for name in sets or GREY:
        data = numbered(runs.data, name)
        for decoys in (True, False):
            settings = runs.settings | {"decoys": decoys}
            seeds = [_one_at_a_time(data, settings | {"seed": seed}) for seed in range(runs.seeds)]
            yield row(name, str(decoys), *map(spread, zip(*seeds, strict=True)))


def _one_at_a_time(data: Dataset, settings: dict) -> tuple[float, float]:
    random = np.random.RandomState(settings["seed"])
    # The protocol of known or unknown takes labels that are strings.
    train, test = (
        Rows(one.items, one.labels.astype(str).astype(object)) for one in (data.train, data.test)
    )
    with Model(method="negotiated", settings=settings) as model:
        rows = train.of(train.classes[:6]).draw(500, random)[0]
        model.learn(rows.items, rows.labels)
        _, macro_f1 = classifying.open_world(model, test)
        for label in train.classes[6:]:
            rows = train.of([label]).draw(100, random)[0]
            model.learn(rows.items, rows.labels)
        return macro_f1, 100 * np.mean(classifying.best(model, test) == test.labels)
