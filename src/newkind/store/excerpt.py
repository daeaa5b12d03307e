"""The rows that a model answers with: no example, pooled item or history, and nothing undone."""

from sqlite3 import Connection
from typing import Any

Excerpt = dict[str, list[Any]]
"""Rows by table."""

_CURRENT = "WHERE removed IS NULL"
_TABLES = {
    "settings": "",
    "classes": _CURRENT,
    "reject_shares": _CURRENT,
    "learned": "",
    "filters": "",
    "networks": _CURRENT,
}


def take(db: Connection) -> Excerpt:
    return {
        table: db.execute(f"SELECT * FROM {table} {condition}").fetchall()
        for table, condition in _TABLES.items()
    }


def put(db: Connection, excerpt: Excerpt) -> None:
    for table, rows in excerpt.items():
        for row in rows:
            db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
