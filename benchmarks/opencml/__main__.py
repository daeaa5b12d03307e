"""Print tables of the OpenCML paper, each figure the mean over seeds."""

import argparse
import logging
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.opencml.grouping import grouping
from benchmarks.opencml.incremental import ablations, incremental, rounds
from benchmarks.opencml.naming import naming
from benchmarks.opencml.published import CLASSES_BY_ROUND
from benchmarks.opencml.rejection import rejection
from benchmarks.opencml.study import Study, remember_texts
from benchmarks.protocols.data import load
from newkind import encoders

TABLES = {
    table.__name__: table for table in (incremental, rejection, ablations, rounds, grouping, naming)
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.opencml", description=__doc__)
    parser.add_argument("tables", nargs="+", choices=TABLES, help="together, they share training")
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
    parser.add_argument("--sets", nargs="+", default=list(CLASSES_BY_ROUND))
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--encoder", default=encoders.ENGLISH)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--dev", action="store_true", help="score on dev rows, to try settings")
    arguments = parser.parse_args()
    if set(arguments.sets) - set(CLASSES_BY_ROUND) and arguments.tables != ["grouping"]:
        parser.error(f"only grouping takes sets other than {', '.join(CLASSES_BY_ROUND)}")
    settings = dict(pair.split("=", 1) for pair in arguments.set)
    logging.getLogger("newkind").setLevel(logging.ERROR)

    for name in arguments.sets:
        data = load(arguments.data, name, dev=arguments.dev)
        remember_texts(arguments.encoder)
        lines = {title: defaultdict(list) for title in arguments.tables}
        for seed in range(arguments.seeds):
            with TemporaryDirectory() as folder:
                study = Study(data, seed, arguments.encoder, settings, Path(folder))
                for title in arguments.tables:
                    for about, figures in TABLES[title](study):
                        lines[title][("set", name), *about.items()].append(figures)
        for title, table in lines.items():
            print(f"\n{TABLES[title].__doc__}\n")
            _print(table)


def _print(table: dict[tuple, list[dict[str, float]]]) -> None:
    fullest = max((runs[0] for runs in table.values()), key=len)
    header = [*dict(next(iter(table))), *fullest]
    rows = [header, ["---"] * len(header)]
    for about, runs in table.items():
        means = [
            f"{fmean(run[key] for run in runs):.1f}" if key in runs[0] else "" for key in fullest
        ]
        rows.append([*map(str, dict(about).values()), *means])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), flush=True)


main()
