"""The numbers behind confidence, and behind calibrating to traffic."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks.protocols import calibrating
from benchmarks.protocols.data import load
from benchmarks.protocols.systems import newkind
from newkind.methods import parameters

DEFAULTS = parameters.CONFIDENCE
MOVES = {"odds_at_threshold": (0, 0.6), "unknown_reach": (0.95, 1.2), "most_threshold": (1.2, 1.5)}
SETS = ("banking77", "clinc150", "stackoverflow")
EXAMPLES = 20  # a class, which keeps each fit quick


def measure(
    moved: parameters.ConfidenceParameters, folder: Path, encoder: str, seeds: int
) -> dict[str, float]:
    start, runs = partial(newkind, encoder), []
    with patch.object(parameters, "CONFIDENCE", moved):
        for data in (load(folder, name, dev=True) for name in SETS):
            for seed in range(seeds):
                few = replace(data, train=data.train.draw(EXAMPLES, np.random.RandomState(seed))[0])
                runs.append(
                    calibrating.confidence(start, few, seed) | calibrating.pooled(start, few, seed)
                )
    return {key: fmean(run[key] for run in runs) for key in runs[0]}
