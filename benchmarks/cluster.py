"""Two one-core Dask workers against one, on Linux: python -m benchmarks.cluster --data FOLDER"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

from benchmarks.protocols.data import Rows, load
from newkind import Model, cluster

FILES = 12
JOBS = {"predict": cluster.predict, "collect": cluster.collect, "learn": cluster.learn}


def start(workers: int, stack: ExitStack) -> Client:
    """Each worker is held to a core of its own, so that no library's threads can borrow another."""
    local = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its HTTP port, used or not
    )
    client = stack.enter_context(Client(stack.enter_context(local), set_as_default=False))
    for process, core in zip(client.run(os.getpid).values(), os.sched_getaffinity(0), strict=False):
        for thread in Path(f"/proc/{process}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {core})
    return client


def write(rows: Rows, folder: Path) -> Path:
    folder.mkdir()
    order = np.random.RandomState(0).permutation(len(rows))
    for number, part in enumerate(np.array_split(order, FILES)):
        table = pa.table({"text": rows.items[part], "label": rows.labels[part]})
        pq.write_table(table, folder / f"{number:02}.parquet")
    return folder


def seconds(job: str, base: Model, files: Path, client: Client) -> float:
    """From the call to its return, which includes sending the model and loading it."""
    with tempfile.TemporaryDirectory() as folder:
        base.backup(path := Path(folder, "copy.nk"))
        with Model(path) as model:
            output = [] if job == "learn" else [Path(folder, "out")]
            begun = time.perf_counter()
            JOBS[job](model, files, *output, client=client)
            return time.perf_counter() - begun


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has banking77/train.csv")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    train = load(arguments.data, "banking77").train
    examples, rest = train.draw(10, np.random.RandomState(0))
    examples = examples.of(train.classes[::2])
    base = Model()
    base.learn(examples.items, examples.labels)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        files, few = write(rest, folder / "in"), write(rest[: 4 * FILES], folder / "few")
        clients = {count: start(count, stack) for count in (1, 2)}
        for client in clients.values():
            seconds("collect", base, few, client)  # a standing cluster has its imports done
        print(f"{len(rest):,} rows in {FILES} files. Rows a second, and each round's ratio:")
        print("| job | one worker | two workers | ratio | rounds |")
        for job in arguments.jobs:
            rates = defaultdict(list)
            for _ in range(arguments.rounds):
                for count, client in clients.items():
                    rates[count].append(len(rest) / seconds(job, base, files, client))
            one, two = median(rates[1]), median(rates[2])
            rounds = ", ".join(f"{b / a:.2f}" for a, b in zip(rates[1], rates[2], strict=True))
            print(f"| {job} | {one:,.0f} | {two:,.0f} | {two / one:.2f} | {rounds} |", flush=True)


if __name__ == "__main__":
    main()
