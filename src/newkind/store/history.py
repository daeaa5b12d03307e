"""The list of changes, and undoing them."""

import json
from typing import Any

from newkind.results import Change, Effect, Hurt
from newkind.store import classes
from newkind.store.database import Transaction
from newkind.store.entries import moment
from newkind.store.items import PLACES

_ADDED = ("examples", "ids", "checks", "classes", "merges", "policies", "arrays")
_REMOVED = (*_ADDED, "pool", "proposals")


def next_number(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(max(number), 0) + 1 FROM changes"))


def touched(tx: Transaction, change: int) -> set[str]:
    """The tables, and the parts of arrays, in which the change added or removed a row."""
    marks = [(table, "added") for table in _ADDED] + [(table, "removed") for table in _REMOVED]
    tables = {t for t, mark in marks if tx.value(f"SELECT 1 FROM {t} WHERE {mark} = ?", change)}
    return tables | {part for (part,) in tx.run("SELECT part FROM arrays WHERE added = ?", change)}


def add(tx: Transaction, change: Change) -> None:
    numbers, effect = classes.numbers(tx), change.effect or Effect()
    stored = {
        "checks": effect.checks,
        "answered": [effect.answered_before, effect.answered_after],
        "precision": [effect.precision_before, effect.precision_after],
        # By number, so that a name can be erased.
        "hurt": [[numbers[h.label], h.checks, h.right_before, h.right_after] for h in effect.hurt],
        "pool": [effect.pooled, effect.changed],
        "rejected": effect.rejected,
    }
    tx.run(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, 'undoable', ?)",
        *(change.number, change.time.timestamp(), change.action, change.summary),
        *(json.dumps(change.counts), change.accuracy_before, change.accuracy_after),
        json.dumps(stored),
    )


def select(tx: Transaction) -> list[Change]:
    """Oldest first."""
    labels = classes.present_labels(tx)

    def effect(stored: dict[str, Any]) -> Effect:
        (answered, answered_now), (precision, precision_now) = (
            stored["answered"],
            stored["precision"],
        )
        hurt = [Hurt(labels[n], *counts) for n, *counts in stored["hurt"] if n in labels]
        shares, (pooled, changed) = (
            (answered, answered_now, precision, precision_now),
            stored["pool"],
        )
        return Effect(stored["checks"], *shares, hurt, pooled, changed, stored["rejected"])

    rows = tx.run("SELECT * FROM changes ORDER BY number")
    return [
        Change(
            n,
            moment(time),
            action,
            said,
            json.loads(counts),
            was,
            now,
            state,
            more and effect(json.loads(more)),
        )
        for n, time, action, said, counts, was, now, state, more in rows
    ]


def undo(tx: Transaction, number: int) -> None:
    for table in _ADDED:
        tx.run(f"DELETE FROM {table} WHERE added = ?", number)
    for table in _REMOVED:
        # An item that comes back to the pool replaces a copy that was collected meanwhile.
        tx.run(f"UPDATE OR REPLACE {table} SET removed = NULL WHERE removed = ?", number)
    tx.run("UPDATE changes SET state = 'undone' WHERE number = ?", number)


def end_undo(tx: Transaction, depth: int) -> list[str]:
    """Make all but the last `depth` changes final, and delete for good what they removed.

    Returns the texts and pictures' names that were deleted.
    """
    query = "SELECT number FROM changes WHERE state = 'undoable' ORDER BY 1 DESC LIMIT 1 OFFSET ?"
    if (newest := tx.value(query, depth) if depth else next_number(tx)) is None:
        return []
    deleted = []
    for table in _REMOVED:
        returning = "RETURNING item" if table in PLACES else ""
        deleted += tx.run(f"DELETE FROM {table} WHERE removed <= ? {returning}", newest).fetchall()
    tx.run("UPDATE changes SET state = 'final' WHERE state = 'undoable' AND number <= ?", newest)
    return [item for (item,) in deleted]


def summaries(tx: Transaction) -> dict[int, str]:
    return dict(tx.run("SELECT number, summary FROM changes"))


def reword(tx: Transaction, number: int, summary: str) -> None:
    tx.run("UPDATE changes SET summary = ? WHERE number = ?", summary, number)
