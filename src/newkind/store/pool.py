"""The pooled items of a model, and the count of all that was collected."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from sqlite3 import Connection
from typing import Any

from newkind.results import PooledItem
from newkind.store import pictures
from newkind.store.columns import AMONG, Entry, listed, moment

DAY = 86400  # seconds
COLUMNS = f"number, id, time, unknown, proposal, {pictures.given_columns('pool')}"
WITH_MEMBERS = "pool LEFT JOIN members ON pooled = number WHERE removed IS NULL"


def pooled_item(row: Sequence[Any]) -> PooledItem:
    number, own_id, seconds, unknown, proposal, *item = row
    return PooledItem(
        number, pictures.given(*item), own_id, moment(seconds), bool(unknown), proposal
    )


def add(db: Connection, rows: Sequence[tuple[Entry, bool]]) -> None:
    """Pool each (entry, is unknown), unless it is an example or is pooled under the same id."""
    db.executemany(
        "INSERT OR IGNORE INTO pool (digest, unknown, id, time, vector, item, form) "
        "SELECT :digest, :unknown, :id, :time, :vector, :item, :form "
        "WHERE NOT EXISTS (SELECT 1 FROM examples WHERE digest = :digest AND removed IS NULL)",
        (
            {name: getattr(entry, name) for name in entry.__slots__} | {"unknown": unknown}
            for entry, unknown in rows
        ),
    )
    pictures.add(db, (entry for entry, _ in rows))


def tally(db: Connection, rows: Sequence[tuple[Entry, bool]]) -> None:
    """Count each (entry, is unknown) in its day's traffic."""
    days = Counter((entry.time // DAY, unknown) for entry, unknown in rows)
    db.executemany(
        "INSERT INTO traffic VALUES (?, ?, ?) ON CONFLICT (day) DO UPDATE "
        "SET items = items + excluded.items, unknown = unknown + excluded.unknown",
        [
            (moment(day * DAY).date().isoformat(), count, count * unknown)
            for (day, unknown), count in days.items()
        ],
    )


def count(db: Connection, *, unknown: bool) -> int:
    query = "SELECT count(*) FROM pool WHERE removed IS NULL AND unknown = ?"
    return int(db.execute(query, [unknown]).fetchone()[0])


def trim(db: Connection, limit: int, *, unknown: bool) -> int:
    """Delete the oldest past the limit, sparing proposals' items. Returns how many went."""
    excess = max(count(db, unknown=unknown) - limit, 0)
    return db.execute(
        f"DELETE FROM pool WHERE number IN (SELECT number FROM {WITH_MEMBERS} "
        "AND unknown = ? AND proposal IS NULL ORDER BY number LIMIT ?)",
        [unknown, excess],
    ).rowcount


def select(
    db: Connection, *, unknown: bool | None, limit: int | None, offset: int
) -> list[PooledItem]:
    """Oldest first."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM {WITH_MEMBERS} AND unknown = coalesce(?, unknown) "
        "ORDER BY number LIMIT ? OFFSET ?",
        [unknown, -1 if limit is None else limit, offset],
    )
    return [pooled_item(row) for row in rows]


def entries(db: Connection, numbers: Iterable[int] | None = None) -> dict[int, Entry]:
    """The items that have not become examples, by number."""
    query = """SELECT number, item, digest, vector, id, time, form FROM pool
        WHERE removed IS NULL
        AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = pool.digest AND removed IS NULL)"""
    if numbers is None:
        rows = db.execute(query)
    else:
        rows = db.execute(f"{query} AND number {AMONG}", [listed(numbers)])
    return {number: Entry(*rest) for number, *rest in rows}


def set_verdicts(db: Connection, verdicts: Iterable[tuple[bool, int]]) -> None:
    """Record for each (is unknown, number) what the model says of it today."""
    db.executemany(
        "UPDATE pool SET unknown = NOT unknown WHERE unknown != ? AND number = ?", verdicts
    )


def remove(db: Connection, change: int, numbers: Iterable[int]) -> int:
    query = f"UPDATE pool SET removed = ? WHERE removed IS NULL AND number {AMONG}"
    return db.execute(query, [change, listed(numbers)]).rowcount


def remove_learned(db: Connection, change: int) -> None:
    """Take out the items that this change made examples of, unless a proposal holds them."""
    db.execute(
        f"UPDATE pool SET removed = :change WHERE number IN (SELECT number FROM {WITH_MEMBERS} "
        "AND proposal IS NULL AND digest IN (SELECT digest FROM examples WHERE added = :change))",
        {"change": change},
    )


def remove_copies(db: Connection, change: int, digests: Iterable[int]) -> None:
    """Take out every item with one of these digests, also from proposals."""
    query = f"UPDATE pool SET removed = ? WHERE removed IS NULL AND digest {AMONG}"
    db.execute(query, [change, listed(digests)])
    db.execute(
        "UPDATE proposals SET removed = ? WHERE removed IS NULL AND id NOT IN "
        f"(SELECT proposal FROM {WITH_MEMBERS} AND proposal IS NOT NULL)",
        [change],
    )


def lost_any(db: Connection, change: int) -> bool:
    return db.execute("SELECT 1 FROM pool WHERE removed = ?", [change]).fetchone() is not None


def delete_before(db: Connection, seconds: float) -> int:
    """Delete for good, also from what undo could bring back. Returns how many were pooled."""
    rows = db.execute("DELETE FROM pool WHERE time < ? RETURNING removed", [seconds]).fetchall()
    db.execute("DELETE FROM proposals WHERE id NOT IN (SELECT proposal FROM members)")
    return rows.count((None,))


def traffic(db: Connection) -> list[tuple[date, int, int]]:
    rows = db.execute("SELECT day, items, unknown FROM traffic ORDER BY day")
    return [(date.fromisoformat(day), items, unknown) for day, items, unknown in rows]
