"""The pooled items of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from newkind.results import PooledItem
from newkind.store import items
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import Entry, moment

_WITH_MEMBERS = """pool LEFT JOIN members ON pooled = number
    AND proposal IN (SELECT id FROM proposals WHERE removed IS NULL) WHERE removed IS NULL"""
_IS_EXAMPLE = "EXISTS (SELECT 1 FROM examples WHERE digest = pool.digest AND removed IS NULL)"


@dataclass(frozen=True, slots=True)
class Row:
    """A collected item."""

    entry: Entry
    unknown: bool


def add(tx: Transaction, rows: Sequence[Row]) -> None:
    """Pool each, unless it is an example or is pooled under the same id."""
    tx.run_each(
        "INSERT OR IGNORE INTO pool (digest, unknown, id, time, vector, item, form) "
        "SELECT ?, ?, ?, ?, ?, ?, ? "
        "WHERE NOT EXISTS (SELECT 1 FROM examples WHERE digest = ? AND removed IS NULL)",
        (
            (e.digest, row.unknown, e.id, e.time, e.vector, e.item, e.form, e.digest)
            for row in rows
            for e in [row.entry]
        ),
    )
    items.add_files(tx, "pool", (row.entry for row in rows))


def count(tx: Transaction, *, unknown: bool) -> int:
    return int(tx.value("SELECT count(*) FROM pool WHERE removed IS NULL AND unknown = ?", unknown))


def trim(tx: Transaction, limit: int, *, unknown: bool) -> int:
    """Delete the oldest past the limit, sparing proposals' items. Returns how many went."""
    return tx.run(
        f"DELETE FROM pool WHERE number IN (SELECT number FROM {_WITH_MEMBERS} "
        "AND unknown = ? AND proposal IS NULL ORDER BY number LIMIT ?)",
        *(unknown, max(count(tx, unknown=unknown) - limit, 0)),
    ).rowcount


def select(
    tx: Transaction,
    *,
    unknown: bool | None = None,
    proposal: int | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[PooledItem]:
    """Oldest first or, of one proposal, most typical first."""
    filters: dict[str, Any] = {"unknown = ?": unknown, "proposal = ?": proposal}
    given = {test: value for test, value in filters.items() if value is not None}
    rows = tx.run(
        f"SELECT number, id, time, unknown, proposal, {items.given_columns('pool')} "
        f"FROM {' AND '.join([_WITH_MEMBERS, *given])} "
        f"ORDER BY {'number' if proposal is None else 'rank'} LIMIT ? OFFSET ?",
        *(*given.values(), -1 if limit is None else limit, offset),
    )
    return [
        PooledItem(number, items.given(*item), own_id, moment(time), bool(is_unknown), holder)
        for number, own_id, time, is_unknown, holder, *item in rows
    ]


def entries(tx: Transaction, numbers: Iterable[int] | None = None) -> dict[int, Entry]:
    """The items that have not become examples, by number."""
    query = f"""SELECT number, item, digest, vector, id, time, form FROM pool
        WHERE removed IS NULL AND NOT {_IS_EXAMPLE}"""
    rows = tx.run(query) if numbers is None else tx.run(f"{query} AND number {AMONG}", numbers)
    return {number: Entry(*rest) for number, *rest in rows}


def set_unknown(tx: Transaction, rows: Iterable[tuple[bool, int]]) -> None:
    """Record for each (is unknown, number) what the model says of it today."""
    tx.run_each("UPDATE pool SET unknown = NOT unknown WHERE unknown != ? AND number = ?", rows)


def remove_learned(tx: Transaction, change: int) -> None:
    """Take out the items that this change made examples of, unless a proposal holds them."""
    tx.run(
        f"UPDATE pool SET removed = ? WHERE number IN (SELECT number FROM {_WITH_MEMBERS} "
        "AND proposal IS NULL AND digest IN (SELECT digest FROM examples WHERE added = ?))",
        *(change, change),
    )


def remove_copies(tx: Transaction, change: int, digests: Iterable[int]) -> None:
    """Take out every item with one of these digests, also from proposals."""
    tx.run(f"UPDATE pool SET removed = ? WHERE removed IS NULL AND digest {AMONG}", change, digests)
    tx.run(
        "UPDATE proposals SET removed = ? WHERE removed IS NULL AND id NOT IN "
        f"(SELECT proposal FROM {_WITH_MEMBERS} AND proposal IS NOT NULL)",
        change,
    )


def delete_before(tx: Transaction, seconds: float) -> int:
    """Delete for good, also from what undo could bring back. Returns how many were pooled."""
    rows = tx.run("DELETE FROM pool WHERE time < ? RETURNING removed", seconds).fetchall()
    tx.run("DELETE FROM proposals WHERE id NOT IN (SELECT proposal FROM members)")
    return rows.count((None,))
