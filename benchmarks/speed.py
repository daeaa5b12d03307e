"""newkind end to end against sentence-transformers' encoding alone, in one run.

Needs the torch extra: python -m benchmarks.speed --data FOLDER
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.protocols.data import Dataset, load
from newkind import Model, encoders

SETS = ["banking77", "clinc150", "stackoverflow"]
PEER_START = (
    "from sentence_transformers import SentenceTransformer as Encoder;"
    f"Encoder('{encoders.ENGLISH}', local_files_only=True).encode('where is my card')"
)


def seconds(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each job's best time. The jobs take turns, so that a busy spell hits them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def row(job: str, ours: float, theirs: float, unit: str = "s") -> None:
    print(f"| {job} | {ours:.2f} {unit} | {theirs:.2f} {unit} | {theirs / ours:.1f}x |", flush=True)


def compare(data: Dataset, peer: SentenceTransformer, path: Path) -> None:
    model, texts = Model(path), data.test.items.tolist()
    [learning] = seconds(lambda: model.learn(data.train.items, data.train.labels), rounds=1)
    print("| job | newkind | sentence-transformers | ratio |\n| --- | --- | --- | --- |")
    row(
        f"Predict {len(texts):,} texts",
        *seconds(lambda: model.predict(texts), lambda: peer.encode(texts)),
    )
    singly = seconds(
        lambda: [model.predict([text]) for text in texts[::15][:200]],
        lambda: [peer.encode(text) for text in texts[::15][:200]],
    )
    row("Predict one text", *(1000 * taken / len(texts[::15][:200]) for taken in singly), "ms")
    ours = ["-m", "newkind", "predict", str(path), "where is my card", "--json"]
    row(
        "Process start to first answer", *seconds(lambda: run(*ours), lambda: run("-c", PEER_START))
    )

    first = data.test.of(data.test.classes[:1]).items[:20]
    [adding] = seconds(lambda: model.learn(first, ["a new class"] * len(first)), rounds=1)
    print(
        f"\nLearning {len(data.train):,} examples: {learning:.1f} s. Adding a class of "
        f"{len(first)}: {adding:.2f} s, {learning / adding:.0f} times less.\n"
    )


def run(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def accuracy(model: Model, data: Dataset) -> float:
    model.learn(data.train.items, data.train.labels)
    answers = model.predict(data.in_scope.items)
    return 100 * np.mean([answer.best for answer in answers] == data.in_scope.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has NAME/{train,test}.csv")
    parser.add_argument("--int8", nargs="*", default=SETS, help="sets on which to price int8")
    arguments = parser.parse_args()
    peer = SentenceTransformer(encoders.ENGLISH, device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        compare(load(arguments.data, "banking77"), peer, Path(folder, "model.nk"))

    print("| set | accuracy in int8 | in float32 |\n| --- | --- | --- |")
    for name in arguments.int8:
        data = load(arguments.data, name)
        int8, float32 = accuracy(Model(), data), accuracy(Model(encoder=peer.encode), data)
        print(f"| {name} | {int8:.2f} | {float32:.2f} |", flush=True)


if __name__ == "__main__":
    main()
