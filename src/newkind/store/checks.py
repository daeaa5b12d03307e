"""The checks of a model. Each holds its label as it was given, since the class may be missing."""

import json
from collections.abc import Iterable, Sequence

from newkind.items.labels import Label, Labels
from newkind.results import Check
from newkind.store import items
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import COLUMNS, SLOTS, Entry, moment

Rows = Sequence[tuple[Entry, Labels]]

# A check has a row for each of its labels, or one with none.
_SAME = "digest = ? AND CAST(id AS TEXT) IS CAST(? AS TEXT) AND removed IS NULL"
_EACH = "GROUP BY digest, CAST(id AS TEXT)"
_NUMBER_AND_LABELS = "min(number), json_group_array(label)"


def add(tx: Transaction, change: int, rows: Rows) -> tuple[int, int]:
    """An item is a check once for each id. Returns how many were added, and how many replaced."""
    latest = {(e.digest, e.id if e.id is None else str(e.id)): (e, labels) for e, labels in rows}
    added = replaced = 0
    for one, labels in latest.values():
        wanted: Sequence[Label | None] = labels or [None]
        held = {
            label
            for (label,) in tx.run(f"SELECT label FROM checks WHERE {_SAME}", one.digest, one.id)
        }
        if held != set(wanted):
            tx.run(f"UPDATE checks SET removed = ? WHERE {_SAME}", change, one.digest, one.id)
            tx.run_each(
                f"INSERT INTO checks (label, added, id, {COLUMNS}) VALUES (?, ?, ?, {SLOTS})",
                ((label, change, one.id, *one.columns) for label in wanted),
            )
            added, replaced = added + (not held), replaced + bool(held)
    items.add_files(tx, "checks", (entry for entry, _ in rows))
    return added, replaced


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
    return int(
        tx.value(f"SELECT count(*) FROM (SELECT 1 FROM checks WHERE removed IS NULL {_EACH})")
    )


def select(
    tx: Transaction, search: str = "", limit: int | None = None, offset: int = 0
) -> list[Check]:
    """Oldest first."""
    rows = tx.run(
        f"SELECT {_NUMBER_AND_LABELS}, id, time, {items.given_columns('checks')} FROM checks "
        f"WHERE removed IS NULL AND instr(casefold(item), ?) {_EACH} ORDER BY 1 LIMIT ? OFFSET ?",
        *(search.casefold(), -1 if limit is None else limit, offset),
    )
    return [
        Check(number, items.given(*item), next(iter(own), None), id, moment(time), own)
        for number, listed, id, time, *item in rows
        for own in [_labels(listed)]
    ]


def unlearned(tx: Transaction) -> dict[int, tuple[Entry, Labels]]:
    """By number, those that no example repeats. Only they can measure the model."""
    rows = tx.run(
        f"SELECT {_NUMBER_AND_LABELS}, {COLUMNS}, id FROM checks WHERE removed IS NULL "
        "AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = checks.digest AND removed IS NULL) "
        f"{_EACH} ORDER BY 1"
    )
    return {number: (Entry(*rest), _labels(listed)) for number, listed, *rest in rows}


def _labels(listed: str) -> Labels:
    return sorted(set(json.loads(listed)) - {None})
