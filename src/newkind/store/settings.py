"""A model's options, and the state that its method has learned."""

import io
import json
import zlib
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newkind.store.columns import AMONG, listed
from newkind.store.database import DamageError

Arrays = Mapping[str, NDArray[Any]]


def get(db: Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    try:
        return json.loads(row[0]) if row else None
    except ValueError as error:
        raise DamageError from error


def put(db: Connection, name: str, value: Any) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])


def reject_share(db: Connection) -> float | None:
    row = db.execute("SELECT share FROM reject_shares WHERE removed IS NULL").fetchone()
    return row[0] if row else None


def set_reject_share(db: Connection, change: int, share: float | None) -> None:
    db.execute("UPDATE reject_shares SET removed = ? WHERE removed IS NULL", [change])
    db.execute("INSERT INTO reject_shares VALUES (?, ?, NULL)", [share, change])


def load_learned(db: Connection) -> Arrays:
    arrays = {}
    for name, checksum, blob in db.execute("SELECT name, checksum, array FROM learned"):
        if not isinstance(blob, bytes) or zlib.crc32(blob) != checksum:
            raise DamageError
        arrays[name] = np.load(io.BytesIO(blob), allow_pickle=False)
    return arrays


def save_learned(db: Connection, arrays: Arrays, *, stored: Arrays) -> None:
    """Replace the learned state. What is the very array that is `stored` is not written again."""
    kept = [name for name, array in arrays.items() if stored.get(name) is array]
    db.execute(f"DELETE FROM learned WHERE name NOT {AMONG}", [listed(kept)])
    for name in arrays.keys() - kept:
        np.save(buffer := io.BytesIO(), arrays[name], allow_pickle=False)
        blob = buffer.getbuffer()
        db.execute("INSERT INTO learned VALUES (?, ?, ?)", [name, zlib.crc32(blob), blob])
