"""Keep no example: add each to the sums, and let it go."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from sqlite3 import Connection

import numpy as np

from newkind import progress
from newkind.arrays import Floats, Ints, blocks, from_arrays, to_arrays
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.items.checking import Label
from newkind.loop.retention.base import Keeper, Rows, distinct
from newkind.methods import NO_CLASS, Classifier, TrainingSet
from newkind.methods.sums import FEWEST_EXAMPLES, Sums, SumsClassifier
from newkind.plurals import counted
from newkind.store import arrays, classes, pool
from newkind.store.columns import encoded
from newkind.store.database import DamageError

ROWS_A_BLOCK = 2048


class OnlySums(Keeper):
    keeps_examples = relearns = False
    undo_depth = 0  # the sums before a change, less those after it, would give its examples away

    def need_examples(self, deed: str) -> None:
        raise InputError(f"cannot {deed}: with keep_examples=False, a model holds only sums")

    def check_new_classes(self, sizes: Mapping[Label, int]) -> None:
        for label, size in sizes.items():
            if size < FEWEST_EXAMPLES:
                raise _too_few(f"the new class {label!r}", size)

    def noise(self, db: Connection, items: Encoded) -> Floats | None:
        if NO_CLASS not in self.sizes(db):
            return None
        numbers = np.array([NO_CLASS, *classes.labels(db)])
        return SumsClassifier.solve(_load(db), numbers).scores(items)[:, 0]

    def add(self, db: Connection, change: int, rows: Rows) -> int:
        if not (rows := distinct(rows)):
            return 0
        held, labels = self.sizes(db), classes.labels(db)
        new = Counter(labels[n] for _, n in rows if n is not None and n not in held)
        self.check_new_classes(new)
        sums = Sums.of(_batches(rows))
        if arrays.load(db, "sums", ["count"]):
            sums += _load(db)
        if sums.count < FEWEST_EXAMPLES:
            raise _too_few("a model", len(rows))
        arrays.save(db, "sums", to_arrays(sums.discreet()))
        pool.remove_copies(db, change, [entry.digest for entry, _ in rows])
        return len(rows)

    def merge(self, db: Connection, change: int, sources: Collection[int], target: int) -> int:
        moved = sum(self.sizes(db)[number] for number in sources)
        if moved:
            _revise(db, lambda sums: sums.merged(sources, target))
        return moved

    def forget(self, db: Connection, change: int, number: int) -> int:
        size = self.sizes(db)[number]
        _revise(db, lambda sums: sums.without(number))
        return size

    def sizes(self, db: Connection) -> Mapping[int | None, int]:
        if not (stored := arrays.load(db, "sums", ["classes", "sizes"])):
            return {}
        return dict(zip(stored["classes"].tolist(), stored["sizes"].tolist(), strict=True))

    def fit(
        self, db: Connection, training: Callable[[], TrainingSet], previous: Classifier | None
    ) -> Classifier:
        learned = SumsClassifier.solve(_load(db), np.array(list(classes.labels(db)), np.int64))
        arrays.save(db, "learned", to_arrays(learned))
        return learned

    def load(self, db: Connection) -> Classifier:
        return from_arrays(SumsClassifier, arrays.load(db, "learned"))


def _batches(rows: Rows) -> Iterator[tuple[Encoded, Ints]]:
    with progress.task("Summing", len(rows)) as advance:
        for block in blocks(len(rows), ROWS_A_BLOCK):
            numbers = [NO_CLASS if number is None else number for _, number in rows[block]]
            yield encoded([entry for entry, _ in rows[block]]), np.array(numbers, np.int64)
            advance(len(numbers))


def _load(db: Connection) -> Sums:
    try:
        return from_arrays(Sums, arrays.load(db, "sums"))
    except KeyError as error:
        raise DamageError from error


def _revise(db: Connection, revision: Callable[[Sums], Sums]) -> None:
    sums = _load(db)
    arrays.save(db, "sums", to_arrays(revision(sums)), stored=to_arrays(sums))


def _too_few(what: str, size: int) -> InputError:
    return InputError(
        f"{what} would have {counted(size, 'different example')}, and keep_examples=False needs "
        f"at least {FEWEST_EXAMPLES}: the sum of fewer would give them away"
    )
