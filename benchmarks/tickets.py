"""Records and several labels: newkind beside what a good engineer would build by hand."""

import argparse
import csv
import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer, OneHotEncoder

from benchmarks.protocols.data import Rows
from benchmarks.protocols.systems import Remembering
from newkind import Model, encoders

Figures = dict[str, float]
System = Callable[[Rows, np.ndarray], list]
"""Learns the rows, and gives its answers for the items."""

ISSUES = ("issues-react", "issues-vscode", "issues-tensorflow")
TEXTS = ("title", "body")
FIELDS = (*TEXTS, "ticket_type", "business_service")  # not `created`, which gives labels away


def records(system: System, folder: Path, *, dev: bool) -> Figures:
    """Macro-F1 of `best` on the issues, and its accuracy on the helpdesk."""
    figures = {}
    for name in (*ISSUES, "helpdesk"):
        splits = list(_ticket_splits(_find(folder, name), dev=dev))
        truths = np.concatenate([test.labels for _, test in splits])
        best = np.concatenate([system(train, test.items) for train, test in splits])
        figures[name] = 100 * f1_score(truths, best, average="macro" if name in ISSUES else "micro")
    return figures | {"issues, mean": fmean(figures[name] for name in ISSUES)}


def labels(system: System, folder: Path, *, dev: bool) -> Figures:
    """Micro-F1 and macro-F1 on NLU++ banking, learning two of its folds or all but those."""
    rows, folds = nlupp(folder, dev=dev)
    figures = {}
    for title, few in (("few", True), ("many", False)):
        runs = []
        for first in (2, 6, 10) if dev else (0,):
            learned = np.isin(folds, (first, first + 1)) == few
            flags = MultiLabelBinarizer().fit(rows.labels).transform
            answers = flags(system(rows[learned], rows.items[~learned]))
            runs.append(partial(f1_score, flags(rows.labels[~learned]), answers, zero_division=0))
        for average in ("micro", "macro"):
            figures[f"{title}, {average}"] = 100 * fmean(run(average=average) for run in runs)
    return figures


def hidden(encoder: str, folder: Path, *, dev: bool) -> Figures:
    """Discovery of five labels that no example has, in traffic whose items have known ones too."""
    rows, _ = nlupp(folder, dev=dev)
    uses = Counter(label for own in rows.labels for label in own)
    choices = sorted(label for label, count in uses.items() if 0.015 < count / len(rows) < 0.1)
    runs = defaultdict(list)
    for seed, size in product(range(5), (250, 900)):
        random = np.random.RandomState(seed + 100 * dev)
        held, shuffled = set(random.choice(choices, 5, False)), rows[random.permutation(len(rows))]
        train, traffic = shuffled[:size], shuffled[size:]
        train = train[np.array([held.isdisjoint(own) for own in train.labels])]
        model = Model(encoder=Remembering(encoder), multi_label=True)
        model.learn(train.items, list(train.labels))
        model.collect(traffic.items)
        truths = dict(zip(traffic.items, traffic.labels, strict=True))
        new, found = [one for one in model.discover() if one.new], {}
        for proposal, label in product(new, sorted(held)):
            if (purity := fmean(label in truths[item] for item in proposal.items)) >= 0.5:
                found.setdefault(label, 100 * purity)
        runs[f"of {size}: found"].append(len(found))
        runs[f"of {size}: proposed"].append(len(new))
        runs[f"of {size}: purity"] += found.values()
    return {key: fmean(values) for key, values in runs.items()}


def nlupp(folder: Path, *, dev: bool) -> tuple[Rows, np.ndarray]:
    """The rows and their folds. `dev` leaves out the first two."""
    lines = _find(folder, "nlupp-banking.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if not dev or row["fold"] >= 2]
    texts, lists, folds = (
        _objects([row[key] for row in rows]) for key in ("text", "labels", "fold")
    )
    return Rows(texts, lists), folds.astype(int)


def _find(folder: Path, name: str) -> Path:
    return next(folder.glob(f"**/{name}"), folder / name)


def _ticket_splits(folder: Path, *, dev: bool) -> Iterator[tuple[Rows, Rows]]:
    """`dev` cross-validates on train."""
    train = _tickets(folder / "train.csv")
    if dev:
        for learned, scored in KFold(5, shuffle=True, random_state=0).split(train.items):
            yield train[learned], train[scored]
    else:
        yield train, _tickets(folder / "test.csv")


def _tickets(file: Path) -> Rows:
    with file.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    items = [{name: row[name] for name in FIELDS if name in row} for row in rows]
    return Rows(_objects(items), _objects([row["label"] for row in rows]))


def _objects(values: list) -> np.ndarray:
    return np.fromiter(values, object, len(values))


def _joined(items: np.ndarray) -> list[str]:
    return [one if isinstance(one, str) else "\n".join(map(one.get, TEXTS)) for one in items]


def newkind_best(encoder: str, train: Rows, items: np.ndarray, *, given: Callable = list) -> list:
    model = Model(encoder=Remembering(encoder))
    model.learn(given(train.items), train.labels)
    return [one.best for one in model.predict(given(items))]


def newkind_labels(encoder: str, train: Rows, items: np.ndarray) -> list:
    model = Model(encoder=Remembering(encoder), multi_label=True)
    model.learn(train.items, list(train.labels))
    return [one.labels for one in model.predict(items)]


def _features(encoder: str | None, example: str | dict):
    """TF-IDF of the text, its vector if there is an encoder, and the other columns one-hot."""
    text = partial(make_pipeline, FunctionTransformer(_joined))
    parts = [text(TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2)))]
    if encoder:
        parts.append(text(FunctionTransformer(Remembering(encoder))))
    if isinstance(example, dict) and (columns := [name for name in example if name not in TEXTS]):
        values = FunctionTransformer(lambda rows: [[row[name] for name in columns] for row in rows])
        parts.append(make_pipeline(values, OneHotEncoder(handle_unknown="ignore")))
    return make_union(*parts)


def logistic(encoder: str | None, train: Rows, items: np.ndarray) -> list:
    steps = _features(encoder, items[0]), LogisticRegression(C=10, max_iter=500)
    return list(make_pipeline(*steps).fit(train.items, train.labels).predict(items))


def logistic_each(encoder: str, train: Rows, items: np.ndarray) -> list:
    """With the names as examples, and one threshold for the best cross-validated micro-F1."""
    binarizer = MultiLabelBinarizer().fit(train.labels)
    names = [name.replace("_", " ") for name in binarizer.classes_]
    truths = np.vstack([binarizer.transform(train.labels), np.eye(len(names), dtype=int)])
    features = _features(encoder, "")
    rows = sparse.csr_matrix(features.fit_transform([*train.items, *names]))
    each = OneVsRestClassifier(LogisticRegression(C=100, solver="liblinear"))
    folds = KFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(each, rows, truths, cv=folds, method="predict_proba")[: len(train)]
    threshold = max(
        np.linspace(0.05, 0.6, 12),
        key=lambda one: f1_score(truths[: len(train)], chances >= one, average="micro"),
    )
    chances = each.fit(rows, truths).predict_proba(features.transform(items))
    return binarizer.inverse_transform(chances >= threshold)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tickets", description=__doc__)
    parser.add_argument("protocol", choices=("records", "labels", "hidden"))
    parser.add_argument("--data", type=Path, required=True, help="has tickets/ and tags/")
    parser.add_argument("--encoder", default=encoders.ENGLISH)
    parser.add_argument("--dev", action="store_true", help="score on dev rows, to try settings")
    arguments = parser.parse_args()
    logging.getLogger("newkind").setLevel(logging.ERROR)

    encoder = arguments.encoder
    protocol, systems = {
        "records": (
            records,
            {
                "newkind": partial(newkind_best, encoder),
                "newkind, title and body as one text": partial(
                    newkind_best, encoder, given=_joined
                ),
                "hand-built": partial(logistic, None),
                "hand-built, with vectors": partial(logistic, encoder),
            },
        ),
        "labels": (
            labels,
            {
                "newkind": partial(newkind_labels, encoder),
                "hand-built": partial(logistic_each, encoder),
            },
        ),
        "hidden": (hidden, {"newkind": encoder}),
    }[arguments.protocol]
    for place, (name, system) in enumerate(systems.items()):
        figures = protocol(system, arguments.data, dev=arguments.dev)
        if not place:
            print(f"| system | {' | '.join(figures)} |\n|{'---|' * (1 + len(figures))}")
        print(f"| {name} | {' | '.join(f'{one:.1f}' for one in figures.values())} |", flush=True)


if __name__ == "__main__":
    main()
