"""The examples of a model, and their ids."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from newkind.arrays import Ints, blocks
from newkind.encoders.encoded import Encoded
from newkind.results import Example
from newkind.store import items, settings
from newkind.store.classes import labels as class_labels
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import COLUMNS, SLOTS, Entry, encoded, moment

ROWS_A_READ = 16_384

Rows = Sequence[tuple[Entry, int | None]]
"""Entries, each with its class's number, or None for no class."""
Contents = dict[int, Entry]
"""By number."""

_UNDER = "digest = ? AND coalesce(class, -1) = coalesce(?, -1) AND examples.removed IS NULL"


def add(tx: Transaction, change: int, rows: Rows) -> int:
    """Returns how many were not there already. One that was needs no vector to gain an id."""
    added = tx.run_each(
        f"INSERT OR IGNORE INTO examples (class, added, {COLUMNS}) VALUES (?, ?, {SLOTS})",
        ((number, change, *one.columns) for one, number in rows if one.vector),
    )
    tx.run_each(
        f"INSERT OR IGNORE INTO ids SELECT number, ?, ?, NULL FROM examples WHERE {_UNDER}",
        ((one.id, change, one.digest, number) for one, number in rows if one.id is not None),
    )
    items.add_files(tx, "examples", (entry for entry, _ in rows))
    return added


def withdraw(tx: Transaction, change: int, rows: Rows) -> int:
    """Take these rows' ids from their items under any other class. Returns how many there were.

    An example that has lost its last id is removed.
    """
    wanted = {(one.digest, str(one.id), number) for one, number in rows if one.id is not None}
    named = {(digest, own_id) for digest, own_id, _ in wanted}
    held = tx.run(
        "SELECT ids.rowid, example, digest, CAST(id AS TEXT), class FROM examples CROSS JOIN ids "
        "ON example = number AND ids.removed IS NULL "
        f"WHERE examples.removed IS NULL AND digest {AMONG}",
        {digest for digest, _ in named},
    )
    wrong = {row[0]: row[1] for row in held if row[2:4] in named and row[2:] not in wanted}
    tx.run(f"UPDATE ids SET removed = ? WHERE rowid {AMONG}", change, wrong)
    tx.run(
        f"UPDATE examples SET removed = ? WHERE number {AMONG} "
        "AND NOT EXISTS (SELECT 1 FROM ids WHERE example = number AND ids.removed IS NULL)",
        *(change, wrong.values()),
    )
    return len(wrong)


def inherit_ids(tx: Transaction, change: int) -> None:
    """Give the examples the ids of their copies that this change took from the pool."""
    tx.run(
        "INSERT OR IGNORE INTO ids SELECT examples.number, id, pool.removed, NULL "
        "FROM pool JOIN examples USING (digest) WHERE pool.removed = ? AND id IS NOT NULL "
        "AND examples.removed IS NULL ORDER BY pool.number",
        change,
    )


def move(
    tx: Transaction, change: int, numbers: Iterable[int], targets: Iterable[int | None]
) -> int:
    """Put examples under the classes with these numbers. Returns how many examples."""
    moved = items.remove(tx, "examples", change, numbers := list(numbers))
    for target in targets:
        tx.run(
            f"INSERT OR IGNORE INTO examples (class, added, {COLUMNS}) "
            f"SELECT ?, removed, {COLUMNS} FROM examples WHERE number {AMONG} ORDER BY number",
            *(target, numbers),
        )
        tx.run(
            "INSERT OR IGNORE INTO ids SELECT new.number, id, ?, NULL FROM examples old "
            "CROSS JOIN ids ON example = old.number AND ids.removed IS NULL "
            "CROSS JOIN examples new "
            "ON new.digest = old.digest AND new.class IS ? AND new.removed IS NULL "
            f"WHERE old.number {AMONG} ORDER BY ids.rowid",
            *(change, target, numbers),
        )
    return moved


def let_go(tx: Transaction, change: int, numbers: Iterable[int]) -> None:
    """Remove them. Those that this change added go for good, as undo has no use for them."""
    items.remove(tx, "examples", change, numbers)
    tx.run("DELETE FROM examples WHERE removed = ? AND added = removed", change)


def sizes(tx: Transaction) -> dict[int | None, int]:
    """How many examples each class has, by its number. None counts those of no class."""
    return dict(tx.run("SELECT class, count(*) FROM examples WHERE removed IS NULL GROUP BY 1"))


def of_classes(tx: Transaction, classes: Iterable[int]) -> list[int]:
    return [number for number, *_ in items.find(tx, "examples", "class", classes)]


def captions(tx: Transaction) -> dict[int, str]:
    """Each example's text, or its picture's name, by number."""
    return dict(tx.run("SELECT number, item FROM examples WHERE removed IS NULL"))


def classes_of(tx: Transaction, digests: Iterable[int]) -> list[tuple[int, int | None]]:
    """A (digest, class) pair for each example that has one of these digests."""
    query = f"SELECT digest, class FROM examples WHERE removed IS NULL AND digest {AMONG}"
    return tx.run(query, digests).fetchall()


def select(
    tx: Transaction,
    *,
    classes: Sequence[int] | None = None,
    numbers: Sequence[int] | None = None,
    search: str = "",
    limit: int | None = None,
    offset: int = 0,
) -> list[Example]:
    """Oldest first. In a model of several labels, the rows of one item are one example."""
    filters = {f"class {AMONG}": classes, f"number {AMONG}": numbers}
    given: dict[str, object] = {test: value for test, value in filters.items() if value is not None}
    given |= {"instr(casefold(item), ?)": search.casefold()} if search else {}
    same = "digest" if settings.get(tx, "multi_label") else "number"
    rows = tx.run(
        f"""SELECT min(number), time, (SELECT json_group_array(class) FROM examples own
            WHERE own.{same} = examples.{same} AND removed IS NULL),
        (SELECT json_group_array(id) FROM (SELECT id FROM ids
            WHERE example = number AND removed IS NULL ORDER BY rowid)),
        {items.given_columns("examples")} FROM examples
        WHERE {" AND ".join(["removed IS NULL", *given])}
        GROUP BY {same} ORDER BY 1 LIMIT ? OFFSET ?""",
        *(*given.values(), -1 if limit is None else limit, offset),
    )
    names, found = class_labels(tx), []
    for number, time, own, listed, *item in rows:
        labels, ids = sorted(names[one] for one in json.loads(own) if one), json.loads(listed)
        label, first_id = next(iter(labels), None), next(iter(ids), None)
        found.append(
            Example(number, items.given(*item), label, first_id, moment(time), ids, labels)
        )
    return found


def shuffled(tx: Transaction, indices: Mapping[int, int]) -> tuple[Ints, Ints, Ints]:
    """The numbers, class indices (-1 for no class) and digests of all, given each class's index.

    They come in the order of their digests, which shuffles them and does not depend on the
    order in which they were learned.
    """
    rows = tx.run(
        "SELECT number, coalesce(class, -1), digest FROM examples INDEXED BY examples_by_digest "
        "WHERE removed IS NULL"
    )
    numbers, classes, digests = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T
    held, places = np.unique(classes, return_inverse=True)
    class_indices = np.array([indices.get(number, -1) for number in held.tolist()], int)[places]
    order = np.lexsort([class_indices, digests])
    return numbers[order], class_indices[order], digests[order]


def contents(tx: Transaction, where: str, *values: object) -> Contents:
    rows = tx.run(f"SELECT number, {COLUMNS} FROM examples WHERE {where}", *values)
    return {number: Entry(*rest) for number, *rest in rows}


def added_by(tx: Transaction, change: int | None) -> Contents:
    """What this change added; for None, all."""
    return contents(tx, "removed IS NULL") if change is None else contents(tx, "added = ?", change)


@dataclass(frozen=True)
class Stored:
    """The examples with these numbers, each read only when it is asked for."""

    reading: Callable[[], AbstractContextManager[Transaction]]
    numbers: Ints
    drafted: Contents = field(default_factory=dict)
    """Those that are not in the file yet."""

    def __getitem__(self, rows: Ints | slice) -> Encoded:
        wanted, found = self.numbers[rows].tolist(), dict(self.drafted)
        missing = [number for number in wanted if number not in found]
        for block in blocks(len(missing), ROWS_A_READ):
            with self.reading() as tx:
                found |= contents(tx, f"number {AMONG}", missing[block])
        return encoded([found[number] for number in wanted])
