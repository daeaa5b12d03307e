"""The numbers behind several labels an item, on NLU++ without its first two folds."""

from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks import tickets
from benchmarks.protocols.data import load
from benchmarks.protocols.systems import Remembering
from newkind import Model
from newkind.methods import parameters

DEFAULTS = parameters.SEVERAL
MOVES = {
    "falloff": (1, 3),
    "new_share": (0, 0.3),
    "name_gain": (1, 2),
    "half_size": (1, 30),
    "ngram_weight": (0.3, 1.2),
}


def measure(
    moved: parameters.SeveralLabelsParameters, folder: Path, encoder: str, seeds: int
) -> tickets.Figures:
    with patch.object(parameters, "SEVERAL", moved):
        figures = tickets.labels(partial(tickets.newkind_labels, encoder), folder, dev=True)
        named, narrow = (Model(encoder=Remembering(encoder), multi_label=True) for _ in range(2))
        rows, _ = tickets.nlupp(folder, dev=True)
        named.describe(sorted({label for own in rows.labels for label in own}))
        result = named.evaluate(rows.items, list(rows.labels))

        intents = load(folder, "clinc150", dev=True)
        three = intents.train.of(intents.known(3 / 150, 0))
        narrow.learn(three.items, [[label] for label in three.labels])
        others = intents.test.of(sorted(set(intents.test.classes) - set(three.classes)))
        return figures | {
            "names, micro": 100 * result.micro_f1,
            "names, calibration error": 100 * result.calibration_error,
            "3 classes, others answered": 100
            * fmean(bool(one.labels) for one in narrow.predict(others.items[::5])),
        }
