"""A model's options and its encoder."""

import json
import secrets
from sqlite3 import Connection
from typing import Any

from newkind.encoders import Identity
from newkind.store import arrays
from newkind.store.database import DamageError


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


def encoder(db: Connection, *, state: bool = True) -> Identity | None:
    stored = get(db, "encoder")
    return stored and Identity(**stored, state=arrays.load(db, "filters") if state else {})


def set_encoder(db: Connection, identity: Identity) -> None:
    put(db, "encoder", {key: value for key, value in vars(identity).items() if key != "state"})
    arrays.save(db, "filters", identity.state)
    revise(db)


def revise(db: Connection) -> None:
    """Tell every process that what it has read of the model is out of date."""
    put(db, "revision", secrets.token_hex(8))
