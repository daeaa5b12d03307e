"""The classes of a model."""

from collections.abc import Iterable
from sqlite3 import Connection

from newkind.items.checking import Label
from newkind.store.columns import AMONG, listed


def labels(db: Connection) -> dict[int, Label]:
    """Each class's label by its number, in the order of the labels."""
    rows = db.execute("SELECT number, label FROM classes WHERE removed IS NULL ORDER BY label")
    return dict(rows)


def sizes(db: Connection) -> dict[int | None, int]:
    """How many examples each class has, by its number. None counts those of no class."""
    return dict(db.execute("SELECT class, count(*) FROM examples WHERE removed IS NULL GROUP BY 1"))


def add(db: Connection, change: int, label: Label) -> int:
    # A number is never given twice, so a proposal cannot come to point at another class.
    [number] = db.execute(
        "INSERT INTO settings VALUES ('classes_made', 1) "
        "ON CONFLICT (name) DO UPDATE SET value = value + 1 RETURNING value"
    ).fetchone()
    db.execute("INSERT INTO classes VALUES (?, ?, ?, NULL)", [int(number), label, change])
    return int(number)


def rename(db: Connection, change: int, number: int, label: Label) -> None:
    db.execute(
        "UPDATE classes SET removed = ? WHERE number = ? AND removed IS NULL", [change, number]
    )
    db.execute("INSERT INTO classes VALUES (?, ?, ?, NULL)", [number, label, change])


def remove_all_but(db: Connection, change: int, numbers: Iterable[int | None]) -> None:
    db.execute(
        f"UPDATE classes SET removed = ? WHERE removed IS NULL AND number NOT {AMONG}",
        [change, listed(filter(None, numbers))],
    )
