"""The numbers behind scores and thresholds."""

from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.protocols import classifying
from benchmarks.protocols.data import load
from benchmarks.protocols.systems import newkind
from newkind.methods import parameters

DEFAULTS = parameters.TUNED
MOVES = {"near_copy": (0.9, 0.99), "new_quantile": (0.8, 0.95)}
SETS = ("banking77", "clinc150", "stackoverflow")


def measure(
    moved: parameters.Parameters, folder: Path, encoder: str, seeds: int
) -> dict[str, float]:
    start = partial(newkind, encoder)
    with patch.object(parameters, "TUNED", moved):
        runs = [
            classifying.rejection(start, data, seed) | classifying.few(start, data, seed)
            for data in (load(folder, name, dev=True) for name in SETS)
            for seed in range(seeds)
        ]
    return {key: fmean(run[key] for run in runs) for key in runs[0]}
