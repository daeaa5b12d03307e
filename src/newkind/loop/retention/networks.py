"""Keep a trained network, and the memory of examples that its method replays."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from sqlite3 import Connection
from typing import Any

import numpy as np

from newkind.arrays import Floats, Ints, from_arrays, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.loop.retention.base import Keeper, Rows, distinct
from newkind.loop.retention.examples import let_go, members
from newkind.methods import NO_CLASS, Classifier, TrainingSet
from newkind.methods.network import Network, Setup, Task
from newkind.methods.trained import FORGOTTEN, OutputMap, Trained
from newkind.store import classes, examples, networks, pool
from newkind.store.columns import encoded


class NetworkKeeper(Keeper):
    relearns = False
    undo_depth = 1  # undo holds on to a whole earlier network

    def __init__(
        self,
        name: str,
        method: type[Network],
        setup: Callable[[Connection], Setup[Any]],
        memory: int,
    ) -> None:
        self._name, self._method, self._setup, self._memory = name, method, setup, memory
        self.keeps_examples = memory > 0

    def need_examples(self, deed: str) -> None:
        raise InputError(
            f"cannot {deed}: the method {self._name} trains a network, which cannot unlearn "
            "an example or learn everything again"
        )

    def noise(self, db: Connection, items: Encoded) -> Floats | None:
        if self.keeps_examples or NO_CLASS not in _roster(db).owners:
            return None
        return self.load(db).noise(items)

    def add(self, db: Connection, change: int, rows: Rows) -> int:
        if not (rows := distinct(rows)):
            return 0
        counts = Counter(NO_CLASS if number is None else number for _, number in rows)
        before = _roster(db)
        roster = before.taught({n: counts[n] for n in [*classes.labels(db), NO_CLASS] if counts[n]})
        items, outputs = self._with_memory(db, change, rows, roster)
        network = self._method.train(
            Task(items, outputs, len(roster.owners)),
            self._network(db) if len(before.owners) else None,
            self._setup(db),
        )
        networks.save(db, change, "weights", network.arrays())
        networks.save(db, change, "roster", to_arrays(roster))
        return len(rows)

    def merge(self, db: Connection, change: int, sources: Collection[int], target: int) -> int:
        examples.move(db, change, members(db, sources), target)
        return self._hand_over(db, change, sources, target)

    def forget(self, db: Connection, change: int, number: int) -> int:
        examples.remove(db, change, members(db, [number]))
        return self._hand_over(db, change, [number], FORGOTTEN)

    def sizes(self, db: Connection) -> Mapping[int | None, int]:
        return {None if n == NO_CLASS else n: size for n, size in _roster(db).sizes.items()}

    def settle(self, db: Connection, change: int) -> int:
        return let_go(db, change, self._memory)

    def fit(
        self, db: Connection, training: Callable[[], TrainingSet], previous: Classifier | None
    ) -> Classifier:
        return self.load(db)

    def load(self, db: Connection) -> Trained:
        return Trained(self._network(db), _roster(db), np.array(list(classes.labels(db)), np.int64))

    def _network(self, db: Connection) -> Network:
        return self._method.restore(networks.load(db, "weights"), self._setup(db))

    def _with_memory(
        self, db: Connection, change: int, rows: Rows, roster: OutputMap
    ) -> tuple[Encoded, Ints]:
        """All that a task trains on, with its outputs, in an order that only the items decide."""
        outputs = {None if n == NO_CLASS else n: output for n, output in roster.outputs.items()}
        if self.keeps_examples:
            examples.add(db, change, rows)
            numbers, columns, _ = examples.shuffled(db, outputs)
            return examples.Stored(db, numbers)[:], columns
        pool.remove_copies(db, change, [entry.digest for entry, _ in rows])
        rows = sorted(rows, key=lambda row: (row[0].digest, outputs[row[1]]))
        return encoded([entry for entry, _ in rows]), np.array([outputs[n] for _, n in rows])

    def _hand_over(self, db: Connection, change: int, sources: Collection[int], target: int) -> int:
        roster = _roster(db)
        if sources:
            networks.save(db, change, "roster", to_arrays(roster.handed(sources, target)))
        return sum(roster.sizes[number] for number in sources)


def _roster(db: Connection) -> OutputMap:
    stored = networks.load(db, "roster")
    return from_arrays(OutputMap, stored) if stored else OutputMap()
