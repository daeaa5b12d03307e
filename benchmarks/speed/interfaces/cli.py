"""The steps through the command line. Each is a process of its own, from start to exit."""

import sys
from pathlib import Path

from benchmarks.speed.interfaces.workloads import Steps, Workload
from benchmarks.speed.rounds import clocked, run
from newkind import Model


def steps(work: Workload, path: Path) -> Steps:
    def newkind(command: str, *arguments: object) -> float:
        return clocked(run, sys.executable, "-m", "newkind", command, path, *arguments)

    table = ["--input", work.traffic, "--output", path.with_suffix(".csv")]
    yield "learn", newkind("learn", work.examples)
    yield "open", newkind("predict", work.item)
    yield "predict", newkind("predict", *table)
    yield "collect", newkind("predict", *table, "--collect")
    yield "discover", newkind("discover")
    with Model(path) as model:
        largest = next(iter(model.proposals), None)
    if largest:
        yield "accept", newkind("accept", largest.id)
        yield "undo", newkind("undo")
    yield "explain", newkind("explain", work.item)
    yield "evaluate", newkind("evaluate", work.traffic)
    yield "estimate", newkind("evaluate")
