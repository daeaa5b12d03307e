"""The public sets, and the ways in which the protocols draw from them."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NO_CLASS = "oos"

csv.field_size_limit(1 << 24)  # some tickets hold whole logs


@dataclass(frozen=True)
class Rows:
    items: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, which: np.ndarray | slice) -> "Rows":
        return Rows(self.items[which], self.labels[which])

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(np.append(self.items, other.items), np.append(self.labels, other.labels))

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.labels) - {NO_CLASS})

    def of(self, classes: list[str]) -> "Rows":
        wanted = set(classes)
        return self[np.array([label in wanted for label in self.labels], bool)]

    def draw(self, amount: float, random: np.random.RandomState) -> tuple["Rows", "Rows"]:
        """`amount` rows of each class, or that share of them if below 1; and the rest."""
        drawn = np.zeros(len(self), bool)
        for label in self.classes:
            rows = random.permutation(np.flatnonzero(self.labels == label))
            drawn[rows[: max(1, round(amount if amount >= 1 else amount * len(rows)))]] = True
        return self[drawn], self[~drawn]


@dataclass(frozen=True)
class Dataset:
    name: str
    train: Rows
    test: Rows

    @property
    def in_scope(self) -> Rows:
        """The test rows that have a class."""
        return self.test.of(self.train.classes)

    def known(self, share: float, seed: int) -> list[str]:
        """As the TEXTOIR toolkit chooses them."""
        classes = self.train.classes
        chosen = np.random.RandomState(seed).choice(classes, round(len(classes) * share), False)
        return chosen.tolist()


def load(folder: Path, name: str, *, dev: bool = False) -> Dataset:
    """`dev` scores on the dev file, or on a fifth of train, so that settings can be chosen."""
    folder = next(folder.glob(f"**/{name}/train.csv"), folder / name / "train.csv").parents[1]
    train = _read(folder / name / "train.csv")
    if not dev:
        return Dataset(name, train, _read(folder / name / "test.csv"))
    if (folder / name / "dev.csv").exists():
        return Dataset(name, train, _read(folder / name / "dev.csv"))
    held_out, rest = train.draw(0.2, np.random.RandomState(0))
    return Dataset(name, rest, held_out)


def _read(file: Path) -> Rows:
    with file.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    texts = [row["text"] if "text" in row else f"{row['title']}\n{row['body']}" for row in rows]
    return Rows(np.array(texts, object), np.array([row["label"] for row in rows], object))
