"""Move each tuned number down and up, and print how far the figures on dev rows move with it.

A subject is a module here. It has `DEFAULTS`, a dataclass of numbers; `MOVES`, the values to try
for those that FACTORS do not suit; and `measure(parameters, folder, encoder, seeds)`.
"""

import argparse
import logging
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

from newkind import encoders

SUBJECTS = ("scores", "confidence", "discovery", "records", "labels")
FACTORS = (0.7, 1.4)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.constants", description=__doc__)
    parser.add_argument("subject", choices=SUBJECTS)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/train.csv")
    parser.add_argument("--encoder", default=encoders.ENGLISH)
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--only", nargs="+", metavar="PARAMETER")
    arguments = parser.parse_args()
    logging.getLogger("newkind").setLevel(logging.ERROR)

    subject = import_module(f"benchmarks.constants.{arguments.subject}")
    defaults, setting = (
        asdict(subject.DEFAULTS),
        (arguments.data, arguments.encoder, arguments.seeds),
    )
    usual = subject.measure(subject.DEFAULTS, *setting)
    _row("parameter", "value", *usual)
    _row(*["---"] * (2 + len(usual)))
    _row("all as they are", "", *(f"{figure:.1f}" for figure in usual.values()))
    for name in arguments.only or defaults:
        for value in subject.MOVES.get(name) or _moves(defaults[name]):
            moved = subject.measure(replace(subject.DEFAULTS, **{name: value}), *setting)
            changes = (f"{moved[key] - usual[key]:+.1f}" for key in usual)
            _row(name, f"{defaults[name]:g} to {value:g}", *changes)


def _moves(default: float) -> list[float]:
    values = [default * factor for factor in FACTORS]
    return [round(value) for value in values] if isinstance(default, int) else values


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


main()
