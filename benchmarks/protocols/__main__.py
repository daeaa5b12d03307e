"""Run a protocol and print its table, the mean over seeds with seed 0 in brackets."""

import argparse
import logging
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.protocols import calibrating, classifying, discovering, fairness, few_labels, floods
from benchmarks.protocols.data import load
from benchmarks.protocols.systems import SYSTEMS, default_encoder

SETS = ["banking77", "clinc150", "stackoverflow", "snips", "snippets", "dbpedia14"]
TRAFFIC = ["hint3-sofmattress", "clinc-banking-oos"]

# Each protocol, its sets, and its number of seeds: one where nothing is drawn at random.
PROTOCOLS = {
    "rejection": (classifying.rejection, SETS, 5),
    "traffic": (classifying.traffic, TRAFFIC, 1),
    "confidence": (calibrating.confidence, [*SETS[:3], *TRAFFIC, "helpdesk"], 5),
    "precision": (calibrating.precision, [*SETS[:3], *TRAFFIC, "helpdesk"], 5),
    "pooled": (calibrating.pooled, SETS[:3], 5),
    "few": (classifying.few, SETS, 5),
    "full": (classifying.full, [*SETS, "massive-de", "massive-ja", "bbc"], 1),
    "steps": (classifying.steps, SETS[:3], 1),
    "large": (fairness.large, ["snips"], 5),
    "growing": (fairness.growing, SETS[:3], 5),
    "tickets": (fairness.tickets, fairness.TICKETS, 1),
    "reviewer": (discovering.reviewer, SETS, 5),
    "unattended": (discovering.unattended, SETS, 5),
    "floods": (floods.floods, SETS[:3], 5),
    "described": (few_labels.described, SETS[:3], 1),
    "undescribed": (few_labels.undescribed, SETS[:3], 5),
    "questions": (few_labels.questions, SETS[:3], 5),
    "unlabelled": (discovering.unlabelled, SETS, 1),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.protocols", description=__doc__)
    parser.add_argument("protocols", nargs="+", choices=PROTOCOLS)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--seeds", type=int, help="how many, from 0")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--encoder", help="default: as newkind chooses")
    parser.add_argument("--dev", action="store_true", help="score on dev rows, to try settings")
    arguments = parser.parse_args()
    logging.getLogger("newkind").setLevel(logging.ERROR)

    for title in arguments.protocols:
        protocol, sets, seeds = PROTOCOLS[title]
        print(f"\n{protocol.__doc__}\n")
        columns = None
        for name in arguments.sets or sets:
            data = load(arguments.data, name, dev=arguments.dev)
            encoder = arguments.encoder or default_encoder(data.train.items)
            # The hand-built system keeps no checks, and cannot be calibrated.
            calibrates = protocol.__module__ == calibrating.__name__
            for system in ["newkind"] if calibrates else arguments.systems:
                runs = defaultdict(list)
                for seed in range(arguments.seeds or seeds):
                    for key, value in protocol(
                        partial(SYSTEMS[system], encoder), data, seed
                    ).items():
                        runs[key].append(value)
                if columns is None:
                    columns = list(runs)
                    print(
                        _row(["set", "system", *columns]), _row(["---"] * (2 + len(runs))), sep="\n"
                    )
                means = [_cell(runs[key]) for key in columns]
                print(_row([name, system, *means]), flush=True)


def _cell(values: list[float]) -> str:
    """The mean and, if there are several seeds, the first one's figure."""
    if len(values) > 1:
        return f"{fmean(values):.1f} ({values[0]:.1f})"
    return f"{values[0]:.1f}" if values else ""


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


main()
