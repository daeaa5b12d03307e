"""Measure what wrapping and length cost."""

import argparse
import csv
import logging
import time
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.protocols.classifying import best
from benchmarks.protocols.data import Dataset, Rows, load
from benchmarks.protocols.systems import newkind
from benchmarks.reading.wrappers import wrapped, wrappers
from newkind import Model, encoders
from newkind.items.cleaning import tidy
from newkind.items.reading import read

EXAMPLES_A_CLASS = 20
WORDS_A_WINDOW = 190  # of news, in the English encoder's 256 tokens
ISSUES = ["issues-react", "issues-vscode", "issues-tensorflow"]


def wrapping(arguments: argparse.Namespace) -> None:
    """BANKING77, with bare / wrapped examples."""
    data = load(arguments.data / "text", "banking77", dev=arguments.dev)
    kinds = wrappers(dev=arguments.dev)
    print("| wrapping | read exactly | right answers | proposal purity |\n|---|---|---|---|")
    for kind, forms in {"none": ["{message}"], **kinds, "any": [*chain(*kinds.values())]}.items():
        runs = [_wrapping(data, forms, seed) for seed in range(arguments.seeds)]
        cells = "{:.1f} | {:.1f} / {:.1f} | {:.1f} / {:.1f}".format(*100 * np.mean(runs, axis=0))
        print(f"| {kind} | {cells} |", flush=True)


def _wrapping(data: Dataset, forms: list[str], seed: int) -> list[float]:
    bare = data.train.draw(EXAMPLES_A_CLASS, np.random.RandomState(seed))[0]
    traffic = wrapped(data.test.items, forms, seed)
    truth = dict(zip(traffic, data.test.labels, strict=True))
    exact = [read(one) == tidy(own) for one, own in zip(traffic, data.test.items, strict=True)]
    right, purity = [], []
    for examples in (bare, Rows(wrapped(bare.items, forms, seed), bare.labels)):
        labels = [prediction.label for prediction in _learned(examples).predict(traffic)]
        right.append(np.mean(labels == data.test.labels))
        model = _learned(examples.of(data.known(0.5, seed)))
        model.collect(traffic)
        groups = [Counter(map(truth.get, proposal.items)) for proposal in model.discover()]
        purity.append(sum(max(one.values()) for one in groups) / sum(map(Counter.total, groups)))
    return [np.mean(exact), *right, *purity]


def length(arguments: argparse.Namespace) -> None:
    """Long texts: how well they are predicted, and at what cost."""
    news = load(arguments.data / "text", "bbc", dev=arguments.dev)
    right = best(_learned(news.train), news.test) == news.test.labels
    print(f"bbc, accuracy: {100 * right.mean():.1f}")
    scores = []
    for name in ISSUES:
        train, test = (
            _issues(arguments.data / "tickets" / name / f"{part}.csv") for part in ("train", "test")
        )
        if arguments.dev:
            test, train = train.draw(0.2, np.random.RandomState(0))
        scores.append(f1_score(test.labels, best(_learned(train), test), average="macro"))
    print(f"issues as one text each, macro-F1: {100 * np.mean(scores):.1f}")

    model = Model()
    model.learn(news.train.items[:50], news.train.labels[:50])
    words = " ".join(news.test.items).split()
    starts = range(0, 40 * 10 * WORDS_A_WINDOW, 10 * WORDS_A_WINDOW)
    seconds = {1: [], 10: [], 90: []}
    for _ in range(3):
        for windows, runs in seconds.items():
            texts = [" ".join(words[at : at + windows * WORDS_A_WINDOW]) for at in starts]
            start = time.process_time()
            model.predict(texts)
            runs.append(time.process_time() - start)
    for windows in (10, 90):
        print(f"{windows} windows cost {min(seconds[windows]) / min(seconds[1]):.1f} times one")


def altered(arguments: argparse.Namespace) -> None:
    """The rows of sets without wrapping that are not read as they stand."""
    for folder in sorted((arguments.data / "text").iterdir()):
        data = load(folder.parent, folder.name)
        texts = (data.train + data.test).items
        sizes = [len(text.split()) for text in texts if read(text) != tidy(text)]
        shortest = f", the shortest of {min(sizes)} words" if sizes else ""
        print(f"{folder.name}: {len(sizes)} of {len(texts)}{shortest}")


def _learned(examples: Rows) -> Model:
    model = newkind(encoders.ENGLISH)
    model.learn(examples.items, examples.labels)
    return model


def _issues(file: Path) -> Rows:
    csv.field_size_limit(1 << 24)
    with file.open(encoding="utf-8", newline="") as stream:
        rows = [(f"{row['title']}\n{row['body']}", row["label"]) for row in csv.DictReader(stream)]
    return Rows(*np.array(rows, object).T)


def main() -> None:
    parts = {part.__name__: part for part in (wrapping, length, altered)}
    parser = argparse.ArgumentParser("python -m benchmarks.reading", description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, required=True, help="has text/ and tickets/")
    parser.add_argument("--seeds", type=int, default=5, help="how many, from 0")
    parser.add_argument("--dev", action="store_true", help="use dev rows and wrappers")
    arguments = parser.parse_args()
    logging.getLogger("newkind").setLevel(logging.ERROR)
    for name in arguments.parts:
        print(f"\n{parts[name].__doc__}\n")
        parts[name](arguments)


if __name__ == "__main__":
    main()
