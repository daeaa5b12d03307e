"""What keeping fewer examples, or none, costs on texts: python -m benchmarks.modes --data FOLDER"""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.protocols import classifying
from benchmarks.protocols.data import Dataset, load
from benchmarks.protocols.systems import Remembering
from newkind import Model, encoders


def figures(data: Dataset, seeds: int, **options: object) -> list[float]:
    start = partial(Model, encoder=Remembering(encoders.ENGLISH), **options)
    full = classifying.full(start, data, 0)
    rejection = [classifying.rejection(start, data, seed) for seed in range(seeds)]
    return [*full.values(), *(fmean(run[key] for run in rejection) for key in rejection[0])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
    parser.add_argument("--sets", nargs="+", default=["banking77", "clinc150"])
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print("| set | mode | accuracy | calibration error | macro-F1, 25% known | 50% | 75% |")
    for name in arguments.sets:
        data = load(arguments.data, name)
        for options in ({}, {"keep_examples": False}, {"memory": 2000}):
            mode = ", ".join(f"{key}={value}" for key, value in options.items()) or "default"
            cells = [f"{figure:.1f}" for figure in figures(data, arguments.seeds, **options)]
            print(f"| {' | '.join([name, mode, *cells])} |", flush=True)
