"""Counts of all that was collected."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from newkind.items.cleaning import digest
from newkind.store.database import Transaction
from newkind.store.entries import Entry, moment
from newkind.store.pool import Row

DAY = 86400  # seconds
REMEMBERED = 1_000_000  # ids


def add(tx: Transaction, rows: Sequence[Row]) -> None:
    """An item that has been counted under its id is not counted again."""
    days = Counter((row.entry.time // DAY, row.unknown) for row in rows if _is_new(tx, row.entry))
    tx.run("DELETE FROM counted WHERE number <= (SELECT max(number) FROM counted) - ?", REMEMBERED)
    tx.run_each(
        "INSERT INTO traffic VALUES (?, 0, ?, ?, 0) ON CONFLICT (day, best) DO UPDATE "
        "SET items = items + excluded.items, unknown = unknown + excluded.unknown",
        [
            (moment(day * DAY).date().isoformat(), count, count * unknown)
            for (day, unknown), count in days.items()
        ],
    )


def by_day(tx: Transaction) -> list[tuple[date, int, int]]:
    rows = tx.run("SELECT day, sum(items), sum(unknown) FROM traffic GROUP BY 1 ORDER BY 1")
    return [(date.fromisoformat(day), items, unknown) for day, items, unknown in rows]


def _is_new(tx: Transaction, entry: Entry) -> bool:
    if entry.id is None:
        return True
    key = digest(f"{entry.id} {entry.digest}")
    return tx.run("INSERT OR IGNORE INTO counted (key) VALUES (?)", key).rowcount > 0
