"""The files of kept pictures. Triggers delete one when the last row that shows it has gone."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from newkind.items.pictures import Form, Picture, given_back
from newkind.store.columns import Entry
from newkind.store.database import DamageError


def given_columns(table: str) -> str:
    """What `given` takes, for a query on the examples or the pool."""
    return f"""item, form, CASE WHEN form != 'path' THEN (SELECT file FROM pictures AS p
        WHERE p.digest = {table}.digest AND p.form = {table}.form) END"""


def given(item: str, form: Form | None, file: bytes) -> Any:
    """A text, or a picture in the form in which it was given."""
    return item if form is None else given_back(item, form, file)


def add(db: Connection, entries: Iterable[Entry]) -> None:
    """Keep the files of those entries that have become rows."""
    db.executemany(
        """INSERT OR IGNORE INTO pictures SELECT :digest, :form, :file
        WHERE EXISTS (SELECT 1 FROM examples WHERE digest = :digest AND form = :form)
        OR EXISTS (SELECT 1 FROM pool WHERE digest = :digest AND form = :form)""",
        ({"digest": e.digest, "form": e.form, "file": e.file} for e in entries if e.file),
    )


def get(db: Connection, name: str, digest: int, form: Form) -> Picture:
    query = "SELECT file FROM pictures WHERE digest = ? AND form = ?"
    if (row := db.execute(query, [digest, form]).fetchone()) is None:
        raise DamageError
    return Picture(row[0], form, name)
