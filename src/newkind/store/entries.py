"""An item as the tables hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from newkind.arrays import Floats
from newkind.encoders.encoded import Encoded
from newkind.items import Id, Item
from newkind.items.cleaning import tidy
from newkind.items.pictures import Form
from newkind.store.database import DamageError


@dataclass(frozen=True, slots=True)
class Entry:
    item: str
    """A text, or a picture's path or name."""
    digest: int
    vector: bytes
    id: Id | None
    time: float
    form: Form | None = None
    """None for a text."""
    file: bytes | None = None
    """A picture's file, where the model does not hold it yet."""

    @classmethod
    def of(
        cls, item: Item, digest: int, vector: bytes, id: Id | None, time: float, file: bytes | None
    ) -> "Entry":
        if isinstance(item, str):
            return cls(item, digest, vector, id, time)
        return cls(item.name, digest, vector, id, time, item.form, file)


def encoded(entries: Sequence[Entry]) -> Encoded:
    texts = [tidy(entry.item) for entry in entries if entry.form is None]
    return Encoded(unpack([entry.vector for entry in entries]), texts or None)


def pack(vectors: Floats) -> list[bytes]:
    """Half precision loses far less than the encoder's int8 already has."""
    return [row.tobytes() for row in vectors.astype("<f2")]


def unpack(blobs: Sequence[bytes]) -> Floats:
    if not blobs:
        return np.zeros((0, 0), np.float32)
    try:
        return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)
    except (TypeError, ValueError) as error:
        raise DamageError from error


def moment(seconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
