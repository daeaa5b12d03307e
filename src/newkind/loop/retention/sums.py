"""Keep no example: add each to the sums, and let it go."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from newkind import progress
from newkind.arrays import Arrays, Ints, blocks, from_arrays, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError, Message, Option
from newkind.items.labels import Label
from newkind.loop.retention.base import Fit, Likeness, Problem, Retention, distinct
from newkind.methods import NO_CLASS, Classifier
from newkind.methods.sums import FEWEST_EXAMPLES, Sums, SumsClassifier
from newkind.plurals import counted
from newkind.store import DamageError, Transaction, arrays, classes, pool
from newkind.store.checkpoint import Checkpoint
from newkind.store.entries import encoded
from newkind.store.examples import Rows

ROWS_A_BLOCK = 2048

_MODE = Option("keep_examples", False)


class OnlySums(Retention):
    keeps_checks = False  # they are labelled items, like examples
    undo_depth = 0  # the sums before a change, less those after it, would give its examples away
    reason = Message("with ", _MODE, ", a model holds only sums")

    def check_new_classes(self, sizes: Mapping[Label, int]) -> None:
        for label, size in sizes.items():
            if size < FEWEST_EXAMPLES:
                raise _too_few(f"the new class {label!r}", size)

    def dismissed(self, tx: Transaction, checkpoint: Checkpoint) -> Likeness | None:
        if NO_CLASS not in self.sizes(tx):
            return None
        sums, numbers = from_arrays(Sums, self.inputs(tx)), np.array([NO_CLASS, *checkpoint.labels])
        return lambda items: SumsClassifier.solve(sums, numbers).scores(items)[:, 0]

    def inputs(self, tx: Transaction, *, undoing: bool = False) -> Arrays:
        if (stored := arrays.load(tx, "sums")) and "products" not in stored:
            raise DamageError
        return stored

    def add(self, tx: Transaction, change: int, rows: Rows) -> int:
        rows, held, labels = distinct(rows), self.sizes(tx), classes.labels(tx)
        self.check_new_classes(Counter(labels[n] for _, n in rows if n and n not in held))
        if 0 < len(rows) < FEWEST_EXAMPLES and not arrays.load(tx, "sums", ["count"]):
            raise _too_few("a model", len(rows))
        pool.remove_copies(tx, change, [entry.digest for entry, _ in rows])
        return len(rows)

    def move(
        self, tx: Transaction, change: int, sources: Collection[int], target: int | None
    ) -> int:
        sizes = self.sizes(tx)
        return sum(sizes[number] for number in sources)

    def sizes(self, tx: Transaction) -> Mapping[int | None, int]:
        if not (stored := arrays.load(tx, "sums", ["classes", "sizes"])):
            return {}
        return dict(zip(stored["classes"].tolist(), stored["sizes"].tolist(), strict=True))

    def fit(self, problem: Problem) -> Fit:
        parts = [from_arrays(Sums, problem.inputs)] if problem.inputs else []
        if rows := distinct(problem.delta.learned):
            parts.append(Sums.of(_batches(rows)))
        sums = sum(parts[1:], parts[0]).discreet()
        for source, target in problem.delta.moved.items():
            sums = sums.without(source) if target is None else sums.merged([source], target)
        changed: dict[arrays.Part, Arrays] = {"sums": to_arrays(sums)} if problem.delta else {}
        if not problem.checkpoint.labels:
            return Fit(None, changed | {"fit": {}})
        solved = SumsClassifier.solve(sums, problem.training.classes)
        return Fit(solved, changed | {"fit": to_arrays(solved)})

    def load(self, checkpoint: Checkpoint) -> Classifier:
        return from_arrays(SumsClassifier, checkpoint.arrays["fit"])


def _batches(rows: Rows) -> Iterator[tuple[Encoded, Ints]]:
    with progress.task("Summing", len(rows)) as advance:
        for block in blocks(len(rows), ROWS_A_BLOCK):
            numbers = [NO_CLASS if number is None else number for _, number in rows[block]]
            yield encoded([entry for entry, _ in rows[block]]), np.array(numbers, np.int64)
            advance(len(numbers))


def _too_few(what: str, size: int) -> InputError:
    return InputError(
        f"{what} would have {counted(size, 'different example')}, and ",
        _MODE,
        f" needs at least {FEWEST_EXAMPLES}: the sum of fewer would give them away",
    )
