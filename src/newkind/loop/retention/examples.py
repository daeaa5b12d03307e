"""Keep the examples themselves: all, or those that herding chooses."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from newkind.arrays import Arrays, Flags, from_arrays, to_arrays
from newkind.errors import InputError, Option
from newkind.loop.encoding import Encoders
from newkind.loop.retention.base import Fit, Problem, Retention
from newkind.methods import Classifier, HeldOut, Refitting, TrainingSet, herding
from newkind.store import Transaction, arrays, examples, items
from newkind.store.checkpoint import Checkpoint

UNDO_DEPTH = 100


class Examples(Retention):
    keeps_examples = relearns = True
    method: type[Refitting]

    def __init__(
        self,
        name: str,
        method: type[Refitting],
        encoders: Encoders,
        memory: int | None,
        *,
        multi_label: bool,
    ) -> None:
        super().__init__(name, method, encoders)
        self._memory, self.multi_label = memory, multi_label
        self.undo_depth = 1 if memory else UNDO_DEPTH  # undo holds on to all that a change let go

    def learned_already(
        self, tx: Transaction, digests: Iterable[int]
    ) -> list[tuple[int, int | None]]:
        return examples.classes_of(tx, digests)

    def hold_out_all(self, classifier: Classifier, training: TrainingSet) -> HeldOut:
        return cast("Refitting", classifier).hold_out_all(training)

    def inputs(self, tx: Transaction, *, undoing: bool = False) -> Arrays | None:
        return arrays.load(tx, "recipe") if undoing else None

    def add(self, tx: Transaction, change: int, rows: examples.Rows) -> int:
        return examples.add(tx, change, rows)

    def move(
        self, tx: Transaction, change: int, sources: Collection[int], target: int | None
    ) -> int:
        return move_examples(tx, change, sources, target)

    def sizes(self, tx: Transaction) -> Mapping[int | None, int]:
        return examples.sizes(tx)

    def fit(self, problem: Problem) -> Fit:
        training, surplus = problem.training, []
        if self._memory and len(training) > self._memory:
            kept = within_memory(training, self._memory)
            training, surplus = _subset(training, kept), training.numbers[~kept].tolist()
        if not len(training.classes):
            return Fit(None, {"fit": {}, "recipe": {}}, surplus)
        previous = cast("Refitting | None", problem.previous)
        learned = self.method.learn(training, previous, problem.inputs)
        recipe = cast("Refitting", learned).recipe()
        return Fit(learned, {"fit": to_arrays(learned), "recipe": recipe}, surplus)

    def load(self, checkpoint: Checkpoint) -> Classifier:
        return cast("Classifier", from_arrays(self.method, checkpoint.arrays["fit"]))


def move_examples(
    tx: Transaction, change: int, sources: Collection[int], target: int | None
) -> int:
    numbers = examples.of_classes(tx, sources)
    if target is None:
        return items.remove(tx, "examples", change, numbers)
    return examples.move(tx, change, numbers, [target])


def within_memory(training: TrainingSet, memory: int) -> Flags:
    """The examples that herding keeps."""
    if len(training) <= memory:
        return np.ones(len(training), bool)
    if (count := len(np.unique(training.class_indices))) > memory:
        raise InputError(
            Option("memory", memory),
            f" cannot keep an example for each of {count:,} classes; "
            "start a model with a larger memory",
        )
    return herding.choose(training.items[:].vectors, training.class_indices, memory)


def _subset(training: TrainingSet, kept: Flags) -> TrainingSet:
    return replace(
        training,
        items=training.items[np.flatnonzero(kept)],
        numbers=training.numbers[kept],
        class_indices=training.class_indices[kept],
        digests=None if training.digests is None else training.digests[kept],
    )
