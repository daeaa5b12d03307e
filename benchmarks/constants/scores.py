"""The numbers behind scores and thresholds, on small cuts of the protocols."""

from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks.protocols import fairness
from benchmarks.protocols.classifying import Figures, Start, full, learned, open_world, rejection
from benchmarks.protocols.data import Dataset, Rows, load
from benchmarks.protocols.systems import Remembering
from newkind import Model
from newkind.methods import parameters
from newkind.methods.parameters import Parameters

DEFAULTS = parameters.TUNED
MOVES = {
    "high_ngram_weight": (0.3, 2),
    "least_ngram_gain": (-1, 0.02),
    "near_copy": (0.9, 1.1),
    "close_mates": (0, 6),
    "half_say": (0, 1000),
    "quantile_decay": (0, 0.4),
    "pull": (0, 0.12),
    "new_quantile": (0.8, 0.95),
    "known_weight": (0.55, 0.75),
    "trusted_classes": (2, 15),
    "most_rejected": (0.14, 1),
    "most_of_a_class": (0.1, 0.7),
    "highest_threshold": (0.8, 9),
    "over_background": (0, 2.2),
    "sure_score": (0.4, 9),
    "sums_share": (0.8, 1),
    "sums_decay": (0, 0.15),
    "most_sums_share": (0.65, 0.85),
}
EXAMPLES_A_CLASS = {"banking77": 20, "clinc150": 10, "stackoverflow": 60}
DEV_ROWS = 700


def measure(moved: Parameters, folder: Path, encoder: str, seeds: int) -> Figures:
    """Each group of figures is measured again only for the numbers that it depends on."""
    sums = {name for name in asdict(moved) if "sums" in name}
    large = {"high_ngram_weight", "least_ngram_gain"}
    figures = {}
    for part, names in (
        (_small, asdict(moved).keys() - sums - large),
        (_large, large),
        (_sums, sums),
    ):
        own = replace(DEFAULTS, **{name: getattr(moved, name) for name in names})
        runs = [_run(part, own, folder, encoder, seed) for seed in range(seeds)]
        figures |= {key: fmean(run[key] for run in runs) for key in runs[0]}
    return figures


@cache
def _run(part, moved: Parameters, folder: Path, encoder: str, seed: int) -> Figures:
    with patch.object(parameters, "TUNED", moved):
        return part(partial(Model, encoder=Remembering(encoder)), partial(_cut, folder), seed)


@cache
def _cut(folder: Path, name: str, amount: float) -> Dataset:
    data, random = load(folder, name, dev=True), np.random.RandomState(0)
    dev = data.test[random.permutation(len(data.test))[:DEV_ROWS]]
    return Dataset(name, data.train.draw(amount, random)[0], dev)


def _small(start: Start, cut, seed: int) -> Figures:
    def f1(amounts: dict[str, int]) -> float:
        return fmean(fmean(rejection(start, cut(*one), seed).values()) for one in amounts.items())

    bank, titles = cut("clinc-banking-oos", 50), cut("stackoverflow", 600)
    tickets, unrelated = cut("helpdesk", 0.3), cut("clinc150", 10).test
    helpdesk, named = learned(start, tickets.train), start()
    named.describe(titles.train.classes)
    two = titles.known(0.1, seed)
    return {
        "F1": f1(EXAMPLES_A_CLASS),
        "F1, 1 a class": f1(dict.fromkeys(EXAMPLES_A_CLASS, 1)),
        "F1, 3 a class": f1(dict.fromkeys(EXAMPLES_A_CLASS, 3)),
        "F1, 2 classes": open_world(learned(start, titles.train.of(two)), titles.test)[1],
        "F1, traffic": open_world(learned(start, bank.train), bank.test)[1],
        "F1, names": open_world(named, titles.test + unrelated)[1],
        "large rejected": fairness.large(start, titles, seed)["large class rejected"],
        "others lose": fairness.growing(start, titles, seed)["others lose"],
        "tickets rejected": 100 - _answered(helpdesk, tickets.test),
        "unrelated answered": _answered(helpdesk, unrelated),
    }


def _large(start: Start, cut, seed: int) -> Figures:
    sets = (cut("stackoverflow", 125), cut("clinc150", 17))
    return {"accuracy, 2,500": fmean(full(start, data, seed)["accuracy"] for data in sets)}


def _sums(start: Start, cut, seed: int) -> Figures:
    start, runs = partial(start, keep_examples=False), []
    for name, share in (("banking77", 0.5), ("stackoverflow", 0.25)):
        data = cut(name, EXAMPLES_A_CLASS[name])
        runs.append(
            open_world(learned(start, data.train.of(data.known(share, seed))), data.test)[1]
        )
    uneven = fairness.large(start, cut("stackoverflow", 600), seed)["others right"]
    return {"F1, sums": fmean(runs), "small right, sums": uneven}


def _answered(model: Model, rows: Rows) -> float:
    return 100 * fmean(one.label is not None for one in model.predict(rows.items))
