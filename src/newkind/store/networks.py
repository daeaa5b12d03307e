"""A trained network. It cannot be learned again, so undo brings back its earlier rows."""

from sqlite3 import Connection
from typing import Literal

from newkind.arrays import Arrays
from newkind.store.arrays import packed, unpacked

Part = Literal["weights", "roster"]


def load(db: Connection, part: Part) -> Arrays:
    query = "SELECT name, checksum, array FROM networks WHERE part = ? AND removed IS NULL"
    return unpacked(db.execute(query, [part]))


def save(db: Connection, change: int, part: Part, arrays: Arrays) -> None:
    db.execute("UPDATE networks SET removed = ? WHERE part = ? AND removed IS NULL", [change, part])
    db.executemany(
        "INSERT INTO networks VALUES (?, ?, NULL, ?, ?, ?)",
        ((part, change, *row) for row in packed(arrays)),
    )
