"""One set and one seed: the classes of each round, and models that have been through them."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.opencml.published import CLASSES_BY_ROUND, MEMORIES
from benchmarks.protocols.data import Dataset, Rows
from newkind import Model, encoders
from newkind.results import Prediction

Lines = Iterator[tuple[dict[str, Any], dict[str, float]]]
"""A table's lines, each as what it is about and its figures."""


@dataclass(frozen=True)
class Learner:
    method: str = "opencml"
    memory: int | None = MEMORIES[-1]
    """0 keeps no example, and None all."""
    discovered: bool = False
    """Whether the rounds after the first learn from proposals, in place of true labels."""
    distils: bool = True


DEFAULT = Learner("kernel", None)


@dataclass
class Study:
    data: Dataset
    seed: int
    encoder: str
    settings: dict[str, str]
    folder: Path
    _answers: dict[Learner, list[dict[str, Prediction]]] = field(default_factory=dict)

    @cached_property
    def rounds(self) -> list[list[str]]:
        """The classes that are known after each round."""
        order = self.data.known(1, self.seed)
        return [order[:count] for count in CLASSES_BY_ROUND[self.data.name]]

    def test_rows(self, classes: list[str], unknown_share: float = 0) -> Rows:
        """These classes' test rows, and random rows of others until they make up the share.

        Where the others have too few, random rows of these classes are left out.
        """
        random = np.random.RandomState(self.seed)
        known, others = (
            rows[random.permutation(len(rows))]
            for rows in map(
                self.data.test.of, (classes, set(self.data.train.classes) - set(classes))
            )
        )
        odds = unknown_share / (1 - unknown_share)
        others = others[: round(odds * len(known))]
        return known[: round(len(others) / odds) if odds else None] + others

    def answers(self, learner: Learner, unknown_share: float = 0) -> list[list[Prediction]]:
        """After each round, the answers for `test_rows`. A learner goes through them only once."""
        if learner not in self._answers:
            # Only the rejection table needs the unknowns, and it has these two learners.
            shares = (0, 0.75) if learner in (Learner(), DEFAULT) else (0,)
            self._answers[learner] = []
            for classes, model in zip(self.rounds, self._models(learner), strict=True):
                items = [item for share in shares for item in self.test_rows(classes, share).items]
                self._answers[learner].append(dict(zip(items, model.predict(items), strict=True)))
        return [
            [answers[item] for item in self.test_rows(classes, unknown_share).items]
            for classes, answers in zip(self.rounds, self._answers[learner], strict=True)
        ]

    def _models(self, learner: Learner) -> Iterator[Model]:
        with self._after_first_round(learner) as model:
            yield model
            for before, after in pairwise(self.rounds):
                rows = self.data.train.of(after[len(before) :])
                if learner.discovered:
                    model.collect(rows.items)
                    if proposals := model.discover():
                        model.accept([proposal.id for proposal in proposals])
                else:
                    model.learn(rows.items, rows.labels)
                yield model

    def _after_first_round(self, learner: Learner) -> Model:
        """True and discovered labels start from the same model, so it is trained once."""
        first = self.folder / f"{learner.method}-{learner.memory}-{learner.distils}.nk"
        if not first.exists():
            with Model(first, **self._options(learner)) as model:
                rows = self.data.train.of(self.rounds[0])
                model.learn(rows.items, rows.labels)
        return Model(shutil.copy(first, self.folder / "current.nk"))

    def _options(self, learner: Learner) -> dict[str, Any]:
        options: dict[str, Any] = {"encoder": self.encoder, "method": learner.method}
        options |= {"keep_examples": False} if learner.memory == 0 else {"memory": learner.memory}
        if learner.method == "opencml":
            distillation = {} if learner.distils else {"distillation": 0}
            options["settings"] = {"seed": self.seed} | self.settings | distillation
        return options


def remember_texts(name: str) -> None:
    """Make the encoder, which all models share, read each text once. No vector changes."""
    encoder = encoders.load(name)
    kind = type(encoder)
    encode, tokens = (_once(getattr(kind, job).__get__(encoder)) for job in ("encode", "tokens"))
    encoder.encode, encoder.tokens = lambda texts: np.stack(encode(texts)), tokens


def _once(read: Callable[[list[str]], Sequence[np.ndarray]]) -> Callable[..., list[np.ndarray]]:
    seen = {}

    def remembering(texts: Sequence[str]) -> list[np.ndarray]:
        if new := list(dict.fromkeys(text for text in texts if text not in seen)):
            seen.update(zip(new, read(new), strict=True))
        return [seen[text] for text in texts]

    return remembering
