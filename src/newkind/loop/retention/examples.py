"""Keep the examples themselves: all, or those that herding chooses."""

from collections.abc import Callable, Collection, Iterable, Mapping
from sqlite3 import Connection
from typing import cast

from newkind.arrays import from_arrays, to_arrays
from newkind.errors import InputError
from newkind.loop.retention.base import Keeper, Rows
from newkind.methods import Classifier, Refitting, TrainingSet, herding
from newkind.store import arrays, classes, examples, history, items


class AllExamples(Keeper):
    keeps_examples = relearns = True
    undo_depth = history.UNDO_DEPTH

    def __init__(self, method: type[Refitting]) -> None:
        self._method = method

    def add(self, db: Connection, change: int, rows: Rows) -> int:
        return examples.add(db, change, rows)

    def merge(self, db: Connection, change: int, sources: Collection[int], target: int) -> int:
        return examples.move(db, change, members(db, sources), target)

    def forget(self, db: Connection, change: int, number: int) -> int:
        return len(examples.remove(db, change, members(db, [number])))

    def sizes(self, db: Connection) -> Mapping[int | None, int]:
        return classes.sizes(db)

    def fit(
        self, db: Connection, training: Callable[[], TrainingSet], previous: Classifier | None
    ) -> Classifier:
        learned = self._method.learn(training(), cast("Refitting | None", previous))
        stored = to_arrays(previous) if previous else None
        arrays.save(db, "learned", to_arrays(learned), stored=stored)
        return learned

    def load(self, db: Connection) -> Classifier:
        return cast("Classifier", from_arrays(self._method, arrays.load(db, "learned")))


class SomeExamples(AllExamples):
    undo_depth = 1  # undo holds on to all that a change let go

    def __init__(self, method: type[Refitting], memory: int) -> None:
        super().__init__(method)
        self._memory = memory

    def settle(self, db: Connection, change: int) -> int:
        return let_go(db, change, self._memory)


def let_go(db: Connection, change: int, memory: int) -> int:
    """Remove the examples that herding leaves out of the memory. Returns how many."""
    sizes = classes.sizes(db)
    if sum(sizes.values()) <= memory:
        return 0
    if len(sizes) > memory:
        raise InputError(
            f"memory={memory} cannot keep an example for each of {len(sizes):,} classes; "
            "start a model with a larger memory"
        )
    columns = {number: column for column, number in enumerate(classes.labels(db))}
    numbers, places, _ = examples.shuffled(db, columns)
    vectors = examples.Stored(db, numbers)[:].vectors
    surplus = numbers[~herding.choose(vectors, places, memory)].tolist()
    examples.remove(db, change, surplus)
    examples.delete_passing(db, change)
    return len(surplus)


def members(db: Connection, numbers: Iterable[int]) -> list[int]:
    return [row[0] for row in items.find(db, "examples", "class", numbers)]
