"""Keep a trained network, and the memory of examples that its method replays."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from newkind.arrays import Arrays, Ints, from_arrays, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.errors import Message
from newkind.loop.encoding import Encoders
from newkind.loop.retention.base import Fit, Likeness, Problem, Retention, distinct
from newkind.loop.retention.examples import move_examples, within_memory
from newkind.methods import NO_CLASS
from newkind.methods.network import Network, Settings, Setup, Task
from newkind.methods.trained import FORGOTTEN, OutputMap, Trained
from newkind.store import DamageError, Transaction, arrays, examples, pool
from newkind.store.checkpoint import Checkpoint
from newkind.store.entries import encoded


class Networks(Retention):
    undo_depth = 1  # undo holds on to a whole earlier network
    method: type[Network]

    def __init__(
        self, name: str, method: type[Network], encoders: Encoders, own: Settings, memory: int
    ) -> None:
        super().__init__(name, method, encoders)
        self._settings, self._memory, self.keeps_examples = own, memory, memory > 0
        self.reason = Message(
            f"the method {name} trains a network, which cannot unlearn an example or learn "
            "everything again"
        )

    def dismissed(self, tx: Transaction, checkpoint: Checkpoint) -> Likeness | None:
        outputs = _output_map(checkpoint.arrays["outputs"])
        if self.keeps_examples or NO_CLASS not in outputs.owners:
            return None
        return self.load(checkpoint).noise

    def add(self, tx: Transaction, change: int, rows: examples.Rows) -> int:
        if self.keeps_examples:
            examples.add(tx, change, rows)
        else:
            pool.remove_copies(tx, change, [entry.digest for entry, _ in rows])
        return len(distinct(rows))

    def move(
        self, tx: Transaction, change: int, sources: Collection[int], target: int | None
    ) -> int:
        move_examples(tx, change, sources, target)
        sizes = self.sizes(tx)
        return sum(sizes[number] for number in sources)

    def sizes(self, tx: Transaction) -> Mapping[int | None, int]:
        sizes = _output_map(arrays.load(tx, "outputs")).sizes
        return {None if number == NO_CLASS else number: size for number, size in sizes.items()}

    def fit(self, problem: Problem) -> Fit:
        checkpoint, training = problem.checkpoint, problem.training
        weights, outputs = checkpoint.arrays["weights"], _output_map(checkpoint.arrays["outputs"])
        network = self.method.restore(weights, self._setup(checkpoint)) if weights else None
        changed: dict[arrays.Part, Arrays] = {}
        for source, target in problem.delta.moved.items():
            outputs = outputs.handed([source], FORGOTTEN if target is None else target)
        if rows := distinct(problem.delta.learned):
            counts = Counter(NO_CLASS if number is None else number for _, number in rows)
            outputs = outputs.taught(
                {n: counts[n] for n in [*checkpoint.labels, NO_CLASS] if counts[n]}
            )
            task = Task(*self._with_memory(problem, outputs), len(outputs.owners))
            network = self.method.train(task, network, self._setup(checkpoint))
            changed["weights"] = network.arrays()
        if problem.delta:
            changed["outputs"] = to_arrays(outputs)
        return Fit(
            Trained(network, outputs, training.classes) if network and checkpoint.labels else None,
            changed,
            training.numbers[~within_memory(training, self._memory)].tolist(),
        )

    def load(self, checkpoint: Checkpoint) -> Trained:
        return Trained(
            self.method.restore(checkpoint.arrays["weights"], self._setup(checkpoint)),
            _output_map(checkpoint.arrays["outputs"]),
            np.array(list(checkpoint.labels), np.int64),
        )

    def _setup(self, checkpoint: Checkpoint) -> Setup[Any]:
        if (identity := checkpoint.encoder) is None:  # its first items chose one
            raise DamageError
        return Setup(self._settings, self.encoders.device, lambda: self.encoders.get(identity))

    def _with_memory(self, problem: Problem, output_map: OutputMap) -> tuple[Encoded, Ints]:
        """All that a task trains on, with its outputs, in an order that only the items decide."""
        outputs = {None if n == NO_CLASS else n: output for n, output in output_map.outputs.items()}
        if self.keeps_examples:
            numbers = [*problem.checkpoint.labels, None]
            wanted = [outputs[numbers[index]] for index in problem.training.class_indices.tolist()]
            return problem.training.items[:], np.array(wanted)
        rows = sorted(distinct(problem.delta.learned), key=lambda r: (r[0].digest, outputs[r[1]]))
        return encoded([entry for entry, _ in rows]), np.array([outputs[n] for _, n in rows])


def _output_map(stored: Arrays) -> OutputMap:
    return from_arrays(OutputMap, stored) if stored else OutputMap()
