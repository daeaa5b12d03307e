"""The numbers behind several labels an item, on NLU++ without its first two folds."""

from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import tickets
from newkind.methods import parameters

DEFAULTS = parameters.SEVERAL
MOVES = {"falloff": (1.5, 3), "half_size": (1, 30), "ngram_weight": (0.3, 1.2)}


def measure(
    moved: parameters.SeveralLabelsParameters, folder: Path, encoder: str, seeds: int
) -> tickets.Figures:
    with patch.object(parameters, "SEVERAL", moved):
        return tickets.labels(partial(tickets.newkind_labels, encoder), folder, dev=True)
