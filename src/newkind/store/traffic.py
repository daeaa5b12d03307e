"""Counts of all that was collected."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from newkind.store.database import Transaction
from newkind.store.entries import moment
from newkind.store.pool import Row

DAY = 86400  # seconds


def add(tx: Transaction, rows: Sequence[Row]) -> None:
    days = Counter((row.entry.time // DAY, row.unknown) for row in rows)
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
