"""The list of changes, and undoing them."""

import json
import time
from sqlite3 import Connection

from newkind.results import Change
from newkind.store.columns import moment

UNDO_DEPTH = 100

_ADDED_BY_CHANGES = ("examples", "classes", "reject_shares", "networks")
_REMOVED_BY_CHANGES = (*_ADDED_BY_CHANGES, "pool", "proposals")


def begin(db: Connection, action: str) -> int:
    [number] = db.execute(
        "INSERT INTO changes (time, action) VALUES (?, ?) RETURNING number", [time.time(), action]
    ).fetchone()
    return int(number)


def finish(db: Connection, change: Change, *, depth: int) -> None:
    """Record the change, and end undo for all but the last `depth` changes."""
    db.execute(
        "UPDATE changes SET summary = ?, counts = ?, accuracy_before = ?, accuracy_after = ? "
        "WHERE number = ?",
        [
            *(change.summary, json.dumps(change.counts)),
            *(change.accuracy_before, change.accuracy_after, change.number),
        ],
    )
    too_old = db.execute(
        "SELECT number FROM changes WHERE state = 'undoable' ORDER BY number DESC LIMIT 1 OFFSET ?",
        [0 if change.state == "final" else depth],
    ).fetchone()
    if too_old:
        _make_final(db, too_old[0])


def changes(db: Connection) -> list[Change]:
    """Oldest first."""
    return [
        Change(number, moment(seconds), action, summary, json.loads(counts), *rest)
        for number, seconds, action, summary, counts, *rest in db.execute(
            "SELECT * FROM changes ORDER BY number"
        )
    ]


def undo(db: Connection, number: int) -> None:
    for table in _ADDED_BY_CHANGES:
        db.execute(f"DELETE FROM {table} WHERE added = ?", [number])
    for table in _REMOVED_BY_CHANGES:
        # An item that comes back to the pool replaces a copy that was collected meanwhile.
        db.execute(f"UPDATE OR REPLACE {table} SET removed = NULL WHERE removed = ?", [number])
    db.execute("UPDATE changes SET state = 'undone' WHERE number = ?", [number])


def _make_final(db: Connection, newest: int) -> None:
    """Delete for good all that the changes up to this one removed."""
    for table in _REMOVED_BY_CHANGES:
        db.execute(f"DELETE FROM {table} WHERE removed <= ?", [newest])
    db.execute(
        "UPDATE changes SET state = 'final' WHERE state = 'undoable' AND number <= ?", [newest]
    )
