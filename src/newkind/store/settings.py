"""A model's mode, its encoder, and when it answers."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from newkind.encoders import Identity
from newkind.items.reader import Reader
from newkind.store import arrays
from newkind.store.database import AMONG, DamageError, Transaction


@dataclass(frozen=True)
class Policy:
    reject_share: float | None = None
    """None leaves the threshold to the calibration."""
    calibrated: bool = False
    """Whether every change calibrates to the checks, or else to the pool."""
    precision: float | None = None
    classes: Mapping[int, float] = field(default_factory=dict)
    """The classes that have a precision of their own, by number."""


def get(tx: Transaction, name: str) -> Any:
    return _parsed(tx.value("SELECT value FROM settings WHERE name = ?", name))


def put(tx: Transaction, name: str, value: Any) -> None:
    tx.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))


def mode(tx: Transaction) -> dict[str, Any]:
    names = ("method", "memory", "keep_examples", "settings", "multi_label")
    stored = dict(tx.run(f"SELECT name, value FROM settings WHERE name {AMONG}", names))
    return {name: _parsed(stored.get(name)) for name in names}


def policy(tx: Transaction) -> Policy:
    stored = _parsed(tx.value("SELECT policy FROM policies WHERE removed IS NULL")) or {}
    return Policy(
        stored.get("reject_share"),
        stored.get("calibrated", False),
        stored.get("precision"),
        dict(stored.get("classes", ())),
    )


def set_policy(tx: Transaction, change: int, new: Policy) -> None:
    if new != policy(tx):
        stored = {
            "reject_share": new.reject_share,
            "calibrated": new.calibrated,
            "precision": new.precision,
            "classes": list(new.classes.items()),
        }
        tx.run("UPDATE policies SET removed = ? WHERE removed IS NULL", change)
        tx.run("INSERT INTO policies VALUES (?, ?, NULL)", json.dumps(stored), change)


def encoder(tx: Transaction, *, state: bool = True) -> Identity | None:
    if (stored := get(tx, "encoder")) is None:
        return None
    name, fingerprint, commit, kind = (
        stored[k] for k in ("name", "fingerprint", "revision", "kind")
    )
    templates = stored.get("templates", "whole")  # format 1 has no such key
    reader = (
        None
        if templates is None
        else Reader(whole=True)
        if templates == "whole"
        else Reader(frozenset(templates))
    )
    return Identity(
        name, fingerprint, commit, kind, arrays.load(tx, "encoder") if state else {}, reader
    )


def set_encoder(tx: Transaction, new: Identity | None) -> None:
    stored = new and {
        "name": new.name,
        "fingerprint": new.fingerprint,
        "revision": new.revision,
        "kind": new.kind,
        "templates": new.reader and ("whole" if new.reader.whole else sorted(new.reader.templates)),
    }
    put(tx, "encoder", stored)
    arrays.save(tx, "encoder", new.state if new else {})
    revise(tx)


def revision(tx: Transaction) -> str | None:
    stored: str | None = get(tx, "revision")
    return stored


def revise(tx: Transaction) -> str:
    """Tell every process that what it has read of the model is out of date."""
    put(tx, "revision", new := secrets.token_hex(8))
    return new


def _parsed(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise DamageError from error
