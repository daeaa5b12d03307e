"""Named arrays: what the method has learned, the summed statistics, and the learned filters."""

import io
import zlib
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Literal

import numpy as np

from newkind.arrays import Arrays
from newkind.store.columns import AMONG, listed
from newkind.store.database import DamageError

Table = Literal["learned", "sums", "filters"]


def load(db: Connection, table: Table, names: Iterable[str] | None = None) -> Arrays:
    query = f"SELECT name, checksum, array FROM {table}"
    rows = (
        db.execute(f"{query} WHERE name {AMONG}", [listed(names)]) if names else db.execute(query)
    )
    return unpacked(rows)


def save(db: Connection, table: Table, arrays: Arrays, *, stored: Arrays | None = None) -> None:
    """Replace all of the table. What is the very array that is `stored` is not written again."""
    kept = [name for name, array in arrays.items() if stored and stored.get(name) is array]
    db.execute(f"DELETE FROM {table} WHERE name NOT {AMONG}", [listed(kept)])
    changed = {name: array for name, array in arrays.items() if name not in kept}
    db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", packed(changed))


def packed(arrays: Arrays) -> Iterator[tuple[str, int, memoryview]]:
    """Rows of name, checksum and array."""
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        yield name, zlib.crc32(buffer.getbuffer()), buffer.getbuffer()


def unpacked(rows: Iterable[tuple[str, int, object]]) -> Arrays:
    arrays = {}
    for name, checksum, blob in rows:
        if not isinstance(blob, bytes) or zlib.crc32(blob) != checksum:
            raise DamageError
        arrays[name] = np.load(io.BytesIO(blob), allow_pickle=False)
    return arrays
