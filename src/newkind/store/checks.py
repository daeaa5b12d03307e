"""The checks of a model. Each holds its label as it was given, since the class may be missing."""

from collections.abc import Iterable, Sequence

from newkind.items.labels import Label
from newkind.results import Check
from newkind.store import items
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import COLUMNS, SLOTS, Entry, moment

Rows = Sequence[tuple[Entry, Label | None]]

_SAME = "digest = ? AND CAST(id AS TEXT) IS CAST(? AS TEXT) AND removed IS NULL"


def add(tx: Transaction, change: int, rows: Rows) -> tuple[int, int]:
    """An item is a check once for each id. Returns how many were added, and how many replaced."""
    latest = {(e.digest, e.id if e.id is None else str(e.id)): (e, label) for e, label in rows}
    replaced = tx.run_each(
        f"UPDATE checks SET removed = ? WHERE {_SAME} AND label IS NOT ?",
        ((change, one.digest, one.id, label) for one, label in latest.values()),
    )
    added = tx.run_each(
        f"INSERT INTO checks (label, added, id, {COLUMNS}) SELECT ?, ?, ?, {SLOTS} "
        f"WHERE NOT EXISTS (SELECT 1 FROM checks WHERE {_SAME})",
        ((label, change, e.id, *e.columns, e.digest, e.id) for e, label in latest.values()),
    )
    items.add_files(tx, "checks", (entry for entry, _ in rows))
    return added - replaced, replaced


def labels(tx: Transaction) -> list[Label]:
    query = "SELECT DISTINCT label FROM checks WHERE removed IS NULL AND label IS NOT NULL"
    return [label for (label,) in tx.run(query)]


def relabel(tx: Transaction, change: int, old: Iterable[Label], new: Label) -> None:
    rows = tx.run(
        f"UPDATE checks SET removed = ? WHERE removed IS NULL AND label {AMONG} AND label != ? "
        "RETURNING number",
        *(change, old, new),
    )
    tx.run(
        f"INSERT INTO checks (label, added, id, {COLUMNS}) SELECT ?, removed, id, {COLUMNS} "
        f"FROM checks WHERE number {AMONG} ORDER BY number",
        *(new, [number for (number,) in rows]),
    )


def count(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM checks WHERE removed IS NULL"))


def select(
    tx: Transaction, search: str = "", limit: int | None = None, offset: int = 0
) -> list[Check]:
    """Oldest first."""
    rows = tx.run(
        f"SELECT number, label, id, time, {items.given_columns('checks')} FROM checks "
        "WHERE removed IS NULL AND instr(casefold(item), ?) ORDER BY 1 LIMIT ? OFFSET ?",
        *(search.casefold(), -1 if limit is None else limit, offset),
    )
    return [
        Check(n, items.given(*item), label, id, moment(time)) for n, label, id, time, *item in rows
    ]


def unlearned(tx: Transaction) -> dict[int, tuple[Entry, Label | None]]:
    """By number, those that no example repeats. Only they can measure the model."""
    rows = tx.run(
        f"SELECT number, label, {COLUMNS}, id FROM checks WHERE removed IS NULL "
        "AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = checks.digest AND removed IS NULL)"
    )
    return {number: (Entry(*rest), label) for number, label, *rest in rows}
