"""The pooled items of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from newkind.arrays import Floats
from newkind.results import PooledItem
from newkind.store import items
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import Entry, moment, unpack

_WITH_MEMBERS = """pool LEFT JOIN members ON pooled = number
    AND proposal IN (SELECT id FROM proposals WHERE removed IS NULL) WHERE removed IS NULL"""
_IS_EXAMPLE = "EXISTS (SELECT 1 FROM examples WHERE digest = pool.digest AND removed IS NULL)"
_IS_CHECK = _IS_EXAMPLE.replace("examples", "checks")


@dataclass(frozen=True, slots=True)
class Row:
    """A collected item."""

    entry: Entry
    unknown: bool


def add(tx: Transaction, rows: Sequence[Row], *, known: bool) -> None:
    """Pool each item once for each id: the unknown ones, and the others if `known`.

    An example is pooled only under an id that is new to it, so that the id can still erase it.
    """
    tx.run_each(
        """INSERT OR IGNORE INTO pool (digest, unknown, id, time, vector, item, form)
        SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE coalesce(
            (SELECT min(?3 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM ids WHERE example = number
                AND CAST(id AS TEXT) = CAST(?3 AS TEXT) AND ids.removed IS NULL))
            FROM examples WHERE digest = ?1 AND examples.removed IS NULL), ?2 OR ?8)""",
        (
            (e.digest, row.unknown, e.id, e.time, e.vector, e.item, e.form, known)
            for row in rows
            for e in [row.entry]
        ),
    )
    items.add_files(tx, "pool", (row.entry for row in rows))


def count(tx: Transaction, *, unknown: bool) -> int:
    return int(tx.value("SELECT count(*) FROM pool WHERE removed IS NULL AND unknown = ?", unknown))


def evict(tx: Transaction, count: int, *, unknown: bool) -> int:
    """Delete floods first, then the oldest outside proposals. Returns how many went."""
    deleted = 0
    for source in (
        "floods CROSS JOIN pool ON number = pooled WHERE removed IS NULL",
        f"{_WITH_MEMBERS} AND proposal IS NULL",
    ):
        chosen = f"SELECT number FROM {source} AND unknown = ? ORDER BY 1 LIMIT ?"
        query = f"DELETE FROM pool WHERE number IN ({chosen})"
        deleted += tx.run(query, unknown, count - deleted).rowcount
    return deleted


def unknown_vectors(tx: Transaction, number: int, count: int) -> tuple[list[int], Floats]:
    """Numbers and vectors of so many unknowns after this number or, if negative, up to it."""
    side = "> ? ORDER BY 1" if count > 0 else "<= ? ORDER BY 1 DESC"
    query = "SELECT number, vector FROM pool WHERE removed IS NULL AND unknown = 1 AND number"
    rows = sorted(tx.run(f"{query} {side} LIMIT ?", number, abs(count)))
    return [number for number, _ in rows], unpack([vector for _, vector in rows])


def mark_flood(tx: Transaction, numbers: Iterable[int]) -> None:
    tx.run("INSERT OR IGNORE INTO floods SELECT value FROM json_each(?)", numbers)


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


def delete_before(tx: Transaction, seconds: float) -> tuple[int, list[str]]:
    """Delete for good. Returns how many were pooled, and the text or name of each that went.

    What undo could bring back goes too, unless the file holds it as an example or a check anyway.
    """
    rows = tx.run(
        "DELETE FROM pool WHERE time < ? "
        f"AND (removed IS NULL OR NOT ({_IS_EXAMPLE} OR {_IS_CHECK})) "
        "RETURNING removed IS NULL, item",
        seconds,
    ).fetchall()
    tx.run("DELETE FROM proposals WHERE id NOT IN (SELECT proposal FROM members)")
    return sum(pooled for pooled, _ in rows), [item for _, item in rows]


def removed_by(tx: Transaction, change: int) -> int:
    return int(tx.value("SELECT count(*) FROM pool WHERE removed = ?", change))
