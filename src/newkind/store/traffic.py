"""Counts of all that was collected."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from newkind.items.cleaning import digest
from newkind.items.labels import Label
from newkind.results import ClassTraffic
from newkind.store import classes
from newkind.store.database import Transaction
from newkind.store.entries import moment
from newkind.store.pool import Row

DAY = 86400  # seconds
REMEMBERED = 1_000_000  # ids


def add(tx: Transaction, rows: Sequence[Row], numbers: Mapping[Label | None, int]) -> None:
    """An item that has been counted under its id is not counted again."""
    totals: dict[tuple[float, int], list[float]] = defaultdict(lambda: [0, 0, 0, 0])
    for row in _uncounted(tx, rows):
        day = row.entry.time // DAY
        total = totals[day, numbers.get(row.best, 0)]
        total[0] += 1
        total[1] += not row.answers
        for label, confidence in row.answers.items():
            total = totals[day, numbers.get(label, 0)]
            total[2] += 1
            total[3] += confidence
    tx.run_each(
        "INSERT INTO traffic VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (day, best) DO UPDATE "
        "SET items = items + excluded.items, unknown = unknown + excluded.unknown, "
        "answers = answers + excluded.answers, confidence = confidence + excluded.confidence",
        [
            (moment(day * DAY).date().isoformat(), best, *total)
            for (day, best), total in totals.items()
        ],
    )


def by_class(tx: Transaction) -> list[ClassTraffic]:
    """By day, then unknown before the classes. Those of a class that is gone are left out."""
    labels = classes.present_labels(tx)
    counts: Counter[tuple[str, Label | None]] = Counter()
    sums: dict[tuple[str, Label | None], float] = defaultdict(float)
    for day, best, _, unknown, answers, confidence in tx.run("SELECT * FROM traffic"):
        counts[day, None] += unknown
        if best in labels:
            counts[day, labels[best]] += answers
            sums[day, labels[best]] += confidence
    return [
        ClassTraffic(
            date.fromisoformat(day),
            label,
            count,
            None if label is None else sums[day, label] / count,
        )
        for (day, label), count in sorted(
            (+counts).items(), key=lambda p: (p[0][0], p[0][1] is not None, p[0][1])
        )
    ]


def by_day(tx: Transaction) -> list[tuple[date, int, int]]:
    rows = tx.run("SELECT day, sum(items), sum(unknown) FROM traffic GROUP BY 1 ORDER BY 1")
    return [(date.fromisoformat(day), items, unknown) for day, items, unknown in rows]


def _uncounted(tx: Transaction, rows: Sequence[Row]) -> list[Row]:
    """Those that have no id or a new one, which is then remembered."""
    found = [row for row in rows if row.entry.id is None]
    if keyed := {
        digest(f"{r.entry.id} {r.entry.digest}"): r for r in rows if r.entry.id is not None
    }:
        query = "INSERT OR IGNORE INTO counted (key) SELECT value FROM json_each(?) RETURNING key"
        found += [keyed[key] for (key,) in tx.run(query, keyed)]
        tx.run(
            "DELETE FROM counted WHERE number <= (SELECT max(number) FROM counted) - ?", REMEMBERED
        )
    return found
