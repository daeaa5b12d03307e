"""Named arrays: all that a method or an encoder has learned."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from newkind.arrays import Arrays
from newkind.store.database import AMONG, DamageError, Transaction

Part = Literal["encoder", "fit", "sums", "recipe", "weights", "outputs", "calibration"]

UNDOABLE = ("recipe", "weights", "outputs", "calibration")
"""Undo brings these back, since they cannot be worked out again. The rest are simply replaced."""

_LIVE = "part = ? AND removed IS NULL"


def load(tx: Transaction, part: Part, names: Iterable[str] | None = None) -> Arrays:
    query = f"SELECT name, checksum, array FROM arrays WHERE {_LIVE}"
    rows = tx.run(f"{query} AND name {AMONG}", part, names) if names else tx.run(query, part)
    arrays = {}
    for name, checksum, blob in rows:
        if not isinstance(blob, bytes) or zlib.crc32(blob) != checksum:
            raise DamageError
        arrays[name] = np.load(io.BytesIO(blob), allow_pickle=False)
    return arrays


def save(
    tx: Transaction, part: Part, arrays: Arrays, change: int = 0, stored: Arrays | None = None
) -> None:
    """Replace the part. What is the very array that is `stored` is not written again."""
    held = [name for (name,) in tx.run(f"SELECT name FROM arrays WHERE {_LIVE}", part)]
    kept = [name for name in held if stored and name in arrays and stored.get(name) is arrays[name]]
    others = f"{_LIVE} AND name NOT {AMONG}"
    if part in UNDOABLE:
        tx.run(f"UPDATE arrays SET removed = ? WHERE {others}", change, part, kept)
    else:
        tx.run(f"DELETE FROM arrays WHERE {others}", part, kept)

    def rows() -> Iterator[tuple[object, ...]]:
        for name in sorted(arrays.keys() - kept):
            np.save(buffer := io.BytesIO(), arrays[name], allow_pickle=False)
            blob = buffer.getbuffer()
            yield part, change if part in UNDOABLE else 0, name, zlib.crc32(blob), blob

    tx.run_each("INSERT INTO arrays VALUES (?, ?, NULL, ?, ?, ?)", rows())
