"""What the examples and the pool have in common."""

from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Connection
from typing import Literal

from newkind.arrays import Floats
from newkind.store.columns import AMONG, listed, pack

Table = Literal["examples", "pool"]
Column = Literal["number", "digest", "id"]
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


def encode_again(db: Connection, encode: Callable[[Sequence[str]], Floats]) -> None:
    for table in TABLES:
        rows = db.execute(f"SELECT number, item FROM {table} WHERE removed IS NULL").fetchall()
        if rows:
            numbers, items = zip(*rows, strict=True)
            db.executemany(
                f"UPDATE {table} SET vector = ? WHERE number = ?",
                zip(pack(encode(items)), numbers, strict=True),
            )
