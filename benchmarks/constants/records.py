"""The numbers behind the weights of fields, cross-validated on the tickets' train rows."""

from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import tickets
from newkind.methods import parameters

DEFAULTS = parameters.RECORDS
MOVES = {"margin": (0.3, 2), "category_margin": (2, 8)}


def measure(
    moved: parameters.RecordParameters, folder: Path, encoder: str, seeds: int
) -> tickets.Figures:
    with patch.object(parameters, "RECORDS", moved):
        return tickets.records(partial(tickets.newkind_best, encoder), folder, dev=True)
