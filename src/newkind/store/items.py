"""What the tables of items have in common, the files of their pictures included."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from newkind.items import Item
from newkind.items.pictures import Form, Picture, given_back
from newkind.items.records import field_name
from newkind.store.database import AMONG, DamageError, Transaction
from newkind.store.entries import Entry, Packed

Place = Literal["examples", "pool", "checks"]
PLACES: tuple[Place, ...] = ("examples", "pool", "checks")


def find(
    tx: Transaction,
    place: Place,
    key: Literal["number", "digest", "id", "class"],
    values: Iterable[object],
    *,
    removed_too: bool = False,
) -> list[tuple[int, int, object]]:
    """(number, digest, the value that matched) of each row that has one of the values."""
    source, live = str(place), f"AND {place}.removed IS NULL"
    if (place, key) == ("examples", "id"):
        source, live = "examples JOIN ids ON example = number", f"{live} AND ids.removed IS NULL"
    column, live = "CAST(id AS TEXT)" if key == "id" else key, "" if removed_too else live
    query = f"SELECT number, digest, {column} FROM {source} WHERE {column} {AMONG} {live}"
    return tx.run(query, values).fetchall()


def remove(tx: Transaction, place: Place, change: int, numbers: Iterable[int]) -> int:
    query = f"UPDATE {place} SET removed = ? WHERE removed IS NULL AND number {AMONG}"
    return tx.run(query, change, numbers).rowcount


def digests(tx: Transaction, place: Place) -> dict[int, int]:
    """By number, oldest first."""
    return dict(tx.run(f"SELECT number, digest FROM {place} WHERE removed IS NULL ORDER BY 1"))


def held(tx: Transaction, place: Place, numbers: Iterable[int]) -> dict[int, Item]:
    """Items by number, oldest first: texts, records, or pictures as the model keeps them."""
    rows = tx.run(
        f"SELECT number, item, record, form, {_file(place)} FROM {place} "
        f"WHERE removed IS NULL AND number {AMONG} ORDER BY 1",
        numbers,
    ).fetchall()
    if any(form and file is None for *_, form, file in rows):
        raise DamageError
    return {
        number: Picture(file, form, item) if form else given(item, record, None, b"")
        for number, item, record, form, file in rows
    }


def repack(tx: Transaction, place: Place, rows: Iterable[tuple[int, Packed]]) -> None:
    tx.run_each(
        f"UPDATE {place} SET vector = ?, reading = ?, field_vectors = ? WHERE number = ?",
        ((*packed, number) for number, packed in rows),
    )


def given_columns(place: Place) -> str:
    """What `given` takes."""
    return f"item, record, form, CASE WHEN form != 'path' THEN {_file(place)} END"


def given(item: str, record: str | None, form: Form | None, file: bytes) -> Any:
    """A text, a record, or a picture in the form in which it was given."""
    if record:
        return json.loads(record)
    return item if form is None else given_back(item, form, file)


def add_files(tx: Transaction, place: Place, entries: Iterable[Entry]) -> None:
    """Keep the files of those entries that have become rows. Triggers delete them again."""
    tx.run_each(
        "INSERT OR IGNORE INTO pictures SELECT :digest, :form, :file "
        f"WHERE EXISTS (SELECT 1 FROM {place} WHERE digest = :digest AND form = :form)",
        ({"digest": e.digest, "form": e.form, "file": e.file} for e in entries if e.file),
    )


def _file(place: Place) -> str:
    return (
        f"(SELECT file FROM pictures p WHERE p.digest = {place}.digest AND p.form = {place}.form)"
    )


def captions(tx: Transaction) -> Iterator[str]:
    """Every text and picture's name in the file, also those that only undo holds on to."""
    return (item for place in PLACES for (item,) in tx.run(f"SELECT item FROM {place}"))


def field_names(tx: Transaction) -> list[str]:
    """Of the latest examples that are records or, before there is any example, of the pool's."""
    place = "examples" if tx.value("SELECT 1 FROM examples WHERE removed IS NULL") else "pool"
    query = f"SELECT record FROM {place} WHERE removed IS NULL AND record IS NOT NULL"
    names: dict[str, str] = {}
    for (record,) in tx.run(f"{query} ORDER BY number DESC LIMIT 1000"):
        for name in json.loads(record):
            names.setdefault(field_name(name), name)
    return list(names.values())
