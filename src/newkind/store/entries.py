"""An item as the tables hold it."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from newkind.arrays import Floats
from newkind.encoders.encoded import Encoded, Field
from newkind.items import Id, Item, caption
from newkind.items.cleaning import tidy
from newkind.items.pictures import Form, Picture
from newkind.items.records import joined
from newkind.store.database import DamageError

COLUMNS = "item, digest, time, form, record, vector, reading, field_vectors"
"""Those that every table of items has, in the order of `Entry`."""
SLOTS = "?, ?, ?, ?, ?, ?, ?, ?"


class Packed(NamedTuple):
    """All that an encoder and a reader have made of an item."""

    vector: bytes = b""
    reading: str | None = None
    """None for a picture, and for a text that is read whole. For a record, JSON by field."""
    field_vectors: bytes | None = None


class Entry(NamedTuple):
    item: str
    """A text, a record's values, or a picture's path or name."""
    digest: int
    time: float
    form: Form | None
    """None unless it is a picture."""
    record: str | None
    """As JSON."""
    vector: bytes
    reading: str | None
    field_vectors: bytes | None
    id: Id | None = None
    file: bytes | None = None
    """A picture's file, where the model does not hold it yet."""

    @classmethod
    def of(
        cls, item: Item, digest: int, packed: Packed, id: Id | None, time: float, file: bytes | None
    ) -> "Entry":
        name, form = (item.name, item.form) if isinstance(item, Picture) else (caption(item), None)
        record = json.dumps(item, ensure_ascii=False) if isinstance(item, dict) else None
        return cls(name, digest, time, form, record, *packed, id, file)

    @property
    def columns(self) -> tuple[object, ...]:
        return self[:8]


def packed(items: Sequence[Item], made: Encoded) -> list[Packed]:
    rows = []
    for row, (item, vector) in enumerate(zip(items, pack(made.vectors), strict=True)):
        if made.fields and (fields := made.fields[row]):
            texts = json.dumps({name: one.text for name, one in fields.items()}, ensure_ascii=False)
            vectors = np.array([one.vector for one in fields.values()])
            rows.append(Packed(vector, texts, b"".join(pack(vectors))))
        elif made.texts and made.texts[row] != item and made.texts[row] != tidy(str(item)):
            rows.append(Packed(vector, made.texts[row]))
        else:
            rows.append(Packed(vector))
    return rows


def encoded(entries: Sequence[Entry]) -> Encoded:
    vectors = unpack([entry.vector for entry in entries])
    if not entries or entries[0].form:
        return Encoded(vectors)
    texts, fields = [], []
    for entry in entries:
        own = {}
        if entry.field_vectors and entry.reading:
            named = json.loads(entry.reading)
            rows = unpack([entry.field_vectors]).reshape(len(named), -1)
            own = {name: Field(row, named[name]) for name, row in zip(named, rows, strict=True)}
        texts.append(joined(named) if own else entry.reading or tidy(entry.item))
        fields.append(own)
    return Encoded(vectors, texts, fields if any(fields) else None)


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
