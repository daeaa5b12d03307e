"""Measure how time and memory grow with the examples, the pool and the rows to predict.

    python -m benchmarks.growth --data FOLDER [--only learning pool rows] [--plot FILE]

Texts are BANKING77's and CLINC150's, each behind a department's name and before a number. A class
is a department and an intent. Every step runs in a process of its own, on the default encoder.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from benchmarks.protocols.data import load
from benchmarks.speed.rounds import clocked
from newkind import Model

DEPARTMENTS = ["sales", "legal", "kitchen", "garden", "school", "harbour", "clinic"]
CLASSES = 1000
SIZES = {
    "learning": (1_500, 5_000, 15_000, 50_000, 150_000),
    "pool": (3_000, 10_000, 30_000, 100_000),
    "rows": (10_000, 100_000, 1_000_000),
}
Figures = dict[str, float]


def examples(data: Path, count: int, classes: range) -> tuple[list[str], list[str]]:
    rows = load(data, "banking77").train + load(data, "clinc150").train
    texts = {intent: rows.of([intent]).items for intent in rows.classes}
    kinds = [(place, intent) for place in DEPARTMENTS for intent in texts]
    random, made = np.random.default_rng(0), []
    for row in range(count):
        place, intent = kinds[classes[row % len(classes)]]
        text = texts[intent][random.integers(len(texts[intent]))]
        made.append((f"{place}: {text} {row // len(classes)}", f"{place} {intent}"))
    return [text for text, _ in made], [label for _, label in made]


def peak(process: psutil.Process, running: Callable[[], bool]) -> float:
    """The most resident memory, in GB, seen while the process runs."""
    most = 0
    while running():
        try:
            most = max(most, process.memory_info().rss)
        except psutil.NoSuchProcess:
            break
        time.sleep(0.02)
    return most / 1e9


def apart(step: Callable[[], Figures]) -> Figures:
    """The figures of a step that ran in a new process, with that process's peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        process = psutil.Process(processes.submit(_own_id).result())
        future = processes.submit(step)
        memory = peak(process, lambda: not future.done())
        return future.result() | {"GB": memory}


def _own_id() -> int:
    return psutil.Process().pid


def small_model(data: Path, path: Path | None = None) -> Model:
    model = Model(path)
    model.learn(*examples(data, 770, range(77)))
    return model


def learning(data: Path, folder: Path, count: int) -> Figures:
    path = folder / f"learning-{count}.nk"
    return apart(partial(_learn, data, path, count)) | {
        name: value for name, value in apart(partial(_use, data, path)).items() if name != "GB"
    }


def _learn(data: Path, path: Path, count: int) -> Figures:
    items, labels = examples(data, count, range(CLASSES))
    return {"learn, s": clocked(lambda: Model(path).learn(items, labels))}


def _use(data: Path, path: Path) -> Figures:
    texts, models = load(data, "banking77").test.items.tolist(), [small_model(data), Model(path)]
    turns = [[clocked(model.predict, texts) for model in models] for _ in range(3)]
    small, large = np.min(turns, axis=0)
    model, new = models[1], examples(data, 20, range(CLASSES, CLASSES + 1))
    first, second = model.examples(limit=2)
    return {
        "share of a small model's rate": float(small / large),
        "add a class, s": clocked(model.learn, *new),
        "relabel, s": clocked(model.relabel, [first.number], second.label),
    }


def pool(data: Path, folder: Path, count: int) -> Figures:
    path = folder / f"pool-{count}.nk"
    with small_model(data, path) as model:
        texts = iter(examples(data, 2 * count, range(77, 377))[0])
        while missing := count - len(model.pool):  # it keeps only so many that have a class
            model.collect(islice(texts, missing))
    return apart(partial(_discover, path))


def _discover(path: Path) -> Figures:
    model = Model(path)
    return {"discover, s": clocked(model.discover)}


def rows(data: Path, folder: Path, count: int) -> Figures:
    """Through the CLI, from one CSV file to another. The texts are cut to three words."""
    path, source, target = (folder / f"rows-{count}{end}" for end in (".nk", ".csv", "-out.csv"))
    small_model(data, path).close()
    texts = [" ".join(text.split()[-3:]) for text in load(data, "clinc150").train.items]
    with source.open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "text"])
        table.writerows([row, texts[row % len(texts)]] for row in range(count))
    start = time.perf_counter()
    command = [sys.executable, "-m", "newkind", "predict", path, "--input", source]
    process = psutil.Popen([*command, "--output", target], stderr=subprocess.DEVNULL)
    memory = peak(process, lambda: process.poll() is None)
    if process.wait():
        raise SystemExit(f"newkind predict failed on {count:,} rows")
    return {"predict, s": time.perf_counter() - start, "GB": memory}


def plot(results: dict[str, dict[str, Figures]], file: Path) -> None:
    from matplotlib.figure import Figure

    nouns = {"learning": "examples", "pool": "items in the pool", "rows": "rows predicted"}
    figure = Figure(figsize=(10, 5), layout="constrained")
    columns = figure.subplots(2, len(results), sharex="col", squeeze=False).T
    for (times, memory), (job, figures) in zip(columns, results.items(), strict=True):
        sizes = [int(size) for size in figures]
        for name in next(iter(figures.values())):
            if name.endswith(", s"):
                times.loglog(sizes, [one[name] for one in figures.values()], "o-", label=name[:-3])
        memory.semilogx(sizes, [one["GB"] for one in figures.values()], "o-")
        memory.set(xlabel=nouns[job], ylabel="peak memory, GB", ylim=(0, 3))
        times.set(ylabel="seconds", ylim=(0.1, 1000))
        times.yaxis.set_major_formatter("{x:g}")
        memory.xaxis.set_major_formatter("{x:,.0f}")
        times.legend(loc="upper left")
    figure.savefig(file, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
    parser.add_argument("--only", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--sizes", nargs="+", type=int, help="in place of the usual ones")
    parser.add_argument("--results", type=Path, help="a JSON file to add the figures to")
    parser.add_argument("--plot", type=Path, help="a picture to draw the curves in")
    arguments = parser.parse_args()

    kept = arguments.results
    results = json.loads(kept.read_bytes()) if kept and kept.exists() else {}
    for job in (learning, pool, rows):
        name = job.__name__
        for size in (arguments.sizes or SIZES[name]) if name in arguments.only else ():
            with tempfile.TemporaryDirectory() as folder:
                figures = job(arguments.data, Path(folder), size)
            print(name, size, {key: round(value, 2) for key, value in figures.items()}, flush=True)
            results.setdefault(name, {})[str(size)] = figures
            if kept:
                kept.write_text(json.dumps(results), encoding="utf-8")
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
