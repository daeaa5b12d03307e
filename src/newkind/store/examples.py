"""The examples of a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from sqlite3 import Connection
from typing import Any

import numpy as np

from newkind.arrays import Ints
from newkind.encoders.encoded import Encoded
from newkind.items.checking import Label, tidy
from newkind.results import Example
from newkind.store import pictures
from newkind.store.columns import AMONG, Entry, listed, moment, unpack

_LABELLED = """examples LEFT JOIN classes ON class = classes.number AND classes.removed IS NULL
    WHERE examples.removed IS NULL"""


def add(db: Connection, change: int, rows: Sequence[tuple[Entry, int | None]]) -> int:
    """Add each entry under its class's number. Returns how many were not there already."""
    added = db.executemany(
        "INSERT OR IGNORE INTO examples (class, digest, added, id, time, vector, item, form) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (number, one.digest, change, one.id, one.time, one.vector, one.item, one.form)
            for one, number in rows
        ),
    ).rowcount
    pictures.add(db, (entry for entry, _ in rows))
    return added


def remove(db: Connection, change: int, numbers: Iterable[int]) -> list[Entry]:
    rows = db.execute(
        f"UPDATE examples SET removed = ? WHERE removed IS NULL AND number {AMONG} "
        "RETURNING item, digest, vector, id, time, form",
        [change, listed(numbers)],
    )
    return [Entry(*row) for row in rows]


def move(db: Connection, change: int, numbers: Iterable[int], target: int | None) -> int:
    """Put examples under the class numbered `target`. Returns how many."""
    entries = remove(db, change, numbers)
    add(db, change, [(entry, target) for entry in entries])
    return len(entries)


def delete_passing(db: Connection, change: int) -> None:
    """Delete those that one change both added and removed, which undo has no use for."""
    db.execute("DELETE FROM examples WHERE removed = ? AND added = removed", [change])


def captions(db: Connection) -> dict[int, str]:
    """Each example's text, or its picture's name, by number."""
    return dict(db.execute("SELECT number, item FROM examples WHERE removed IS NULL"))


def labels_of(db: Connection, digests: Iterable[int]) -> list[tuple[int, Label | None]]:
    """A (digest, label) pair for each example that has one of these digests."""
    query = f"SELECT digest, label FROM {_LABELLED} AND digest {AMONG}"
    return db.execute(query, [listed(digests)]).fetchall()


def select(
    db: Connection,
    *,
    classes: Sequence[int] | None = None,
    numbers: Sequence[int] | None = None,
    search: str = "",
    limit: int | None = None,
    offset: int = 0,
) -> list[Example]:
    """Oldest first."""
    columns = f"examples.number, label, id, time, {pictures.given_columns('examples')}"
    query = f"SELECT {columns} FROM {_LABELLED}"
    values: list[object] = []
    for column, wanted in (("class", classes), ("examples.number", numbers)):
        if wanted is not None:
            query += f" AND {column} {AMONG}"
            values.append(listed(wanted))
    if search:
        query += " AND instr(casefold(item), ?)"
        values.append(search.casefold())
    values += [-1 if limit is None else limit, offset]
    rows = db.execute(f"{query} ORDER BY 1 LIMIT ? OFFSET ?", values)
    return [
        Example(number, pictures.given(*item), label, id, moment(time))
        for number, label, id, time, *item in rows
    ]


def shuffled(db: Connection, columns: Mapping[Any, int]) -> tuple[Ints, Ints, Ints]:
    """The numbers, columns (-1 for no class) and digests of all, given each class's column.

    They come in the order of their digests, which shuffles them and does not depend on the
    order in which they were learned.
    """
    rows = db.execute(
        "SELECT number, coalesce(class, -1), digest FROM examples INDEXED BY examples_by_digest "
        "WHERE removed IS NULL"
    )
    numbers, owners, digests = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T
    held, places = np.unique(owners, return_inverse=True)
    places = np.array([columns.get(n if n >= 0 else None, -1) for n in held.tolist()], int)[places]
    order = np.lexsort([places, digests])
    return numbers[order], places[order], digests[order]


@dataclass(frozen=True)
class Stored:
    """The examples with these numbers. It can be read only until the transaction ends."""

    db: Connection
    numbers: Ints

    def __getitem__(self, rows: Ints | slice) -> Encoded:
        wanted = self.numbers[rows].tolist()
        query = "SELECT number, vector, iif(form IS NULL, item, NULL) FROM examples WHERE number "
        found = {row[0]: row for row in self.db.execute(query + AMONG, [listed(wanted)])}
        items = [found[number][2] for number in wanted]
        texts = None if None in items else [tidy(item) for item in items]
        return Encoded(unpack([found[number][1] for number in wanted]), texts)
