"""What the examples and the pool have in common."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal

from newkind.arrays import Floats
from newkind.items.checking import Item, tidy
from newkind.store import pictures
from newkind.store.columns import AMONG, listed, pack

Table = Literal["examples", "pool"]
Column = Literal["number", "digest", "id", "class"]
TABLES: tuple[Table, ...] = ("examples", "pool")


def find(
    db: Connection,
    table: Table,
    column: Column,
    values: Iterable[object],
    *,
    removed_too: bool = False,
) -> list[tuple[int, int, object]]:
    """(number, digest, the value that matched) of each row that has one of the values."""
    live = "" if removed_too else "AND removed IS NULL"
    key = "CAST(id AS TEXT)" if column == "id" else column
    query = f"SELECT number, digest, {key} FROM {table} WHERE {key} {AMONG} {live}"
    return db.execute(query, [listed(values)]).fetchall()


def held(db: Connection, table: Table, numbers: Iterable[int] | None = None) -> dict[int, Item]:
    """Items by number, oldest first: tidied texts, or pictures as the model keeps them."""
    query = f"SELECT number, item, digest, form FROM {table} WHERE removed IS NULL"
    if numbers is None:
        rows = db.execute(f"{query} ORDER BY 1")
    else:
        rows = db.execute(f"{query} AND number {AMONG}", [listed(numbers)])
    return {
        number: pictures.get(db, item, digest, form) if form else tidy(item)
        for number, item, digest, form in rows.fetchall()
    }


def set_vectors(db: Connection, table: Table, numbers: Iterable[int], vectors: Floats) -> None:
    query = f"UPDATE {table} SET vector = ? WHERE number = ?"
    db.executemany(query, zip(pack(vectors), numbers, strict=True))
