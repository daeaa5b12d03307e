"""The pooled items of a model."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from newkind.arrays import Floats
from newkind.items.labels import Label
from newkind.results import PooledItem
from newkind.store import classes, items
from newkind.store.database import AMONG, Transaction
from newkind.store.entries import COLUMNS, SLOTS, Entry, moment, unpack

_WITH_MEMBERS = """pool LEFT JOIN members ON pooled = number
    AND proposal IN (SELECT id FROM proposals WHERE removed IS NULL) WHERE removed IS NULL"""
_IS_EXAMPLE = "EXISTS (SELECT 1 FROM examples WHERE digest = pool.digest AND removed IS NULL)"
_IS_CHECK = _IS_EXAMPLE.replace("examples", "checks")


@dataclass(frozen=True, slots=True)
class Row:
    """A collected item, with what was predicted."""

    entry: Entry
    answers: Mapping[Label, float]
    """The classes that it was given, each with its confidence."""
    best: Label | None
    confidence: float
    revision: str | None


@dataclass(frozen=True)
class Filter:
    """None leaves a condition out."""

    unknown: bool | None = None
    answered_as: Iterable[int] | None = None
    """Class numbers."""
    search: str = ""
    since: float | None = None
    until: float | None = None
    numbers: Iterable[int] | None = None


def add(
    tx: Transaction, rows: Sequence[Row], numbers: Mapping[Label | None, int], *, known: bool
) -> None:
    """Pool each item once for each id: the unknown ones, and the others if `known`.

    `numbers` are the classes'.
    An example is pooled only under an id that is new to it, so that the id can still erase it.
    """
    tx.run_each(
        f"""INSERT OR IGNORE INTO pool
        (unknown, id, best, confidence, revision, answers, {COLUMNS})
        SELECT ?1, ?2, ?5, ?6, ?7, ?8, {SLOTS} WHERE coalesce(
            (SELECT min(?2 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM ids WHERE example = number
                AND CAST(id AS TEXT) = CAST(?2 AS TEXT) AND ids.removed IS NULL))
            FROM examples WHERE digest = ?3 AND examples.removed IS NULL), ?1 OR ?4)""",
        (
            (
                not r.answers,
                e.id,
                e.digest,
                known,
                numbers.get(r.best),
                r.confidence,
                r.revision,
                json.dumps([numbers[label] for label in r.answers if label in numbers]),
                *e.columns,
            )
            for r in rows
            for e in [r.entry]
        ),
    )
    items.add_files(tx, "pool", (row.entry for row in rows))


def count(tx: Transaction, *, unknown: bool) -> int:
    return int(tx.value("SELECT items FROM pool_sizes WHERE unknown = ?", unknown))


def evict(tx: Transaction, count: int, *, unknown: bool) -> int:
    """Delete at least so many: floods, then the oldest outside proposals. Returns how many."""

    def delete(rows: str, most: int) -> int:
        chosen = f"SELECT {rows} AND unknown = ? ORDER BY 1 LIMIT ?"
        return tx.run(f"DELETE FROM pool WHERE number IN ({chosen})", unknown, most).rowcount

    flooded = f"flooded FROM floods CROSS JOIN {_WITH_MEMBERS} AND number = flooded"
    loose = f"number FROM {_WITH_MEMBERS} AND proposal IS NULL"
    deleted = delete(f"{flooded} AND proposal IS NULL", count) if unknown else 0
    if deleted < count and unknown:
        # Half at once: a proposal that lost an item at every write could never be decided.
        half = tx.value("SELECT count(*) / 2 FROM floods")
        deleted += delete(flooded, max(count - deleted, half))
    return deleted + delete(loose, max(count - deleted, 0))


def unknown_vectors(tx: Transaction, number: int, count: int) -> tuple[list[int], Floats]:
    """Numbers and vectors of so many unknowns after this number or, if negative, up to it."""
    side = "> ? ORDER BY 1" if count > 0 else "<= ? ORDER BY 1 DESC"
    query = "SELECT number, vector FROM pool WHERE removed IS NULL AND unknown = 1 AND number"
    rows = sorted(tx.run(f"{query} {side} LIMIT ?", number, abs(count)))
    return [number for number, _ in rows], unpack([vector for _, vector in rows])


def mark_flood(tx: Transaction, numbers: Iterable[int]) -> None:
    tx.run("INSERT OR IGNORE INTO floods SELECT value FROM json_each(?)", numbers)


def select(
    tx: Transaction,
    only: Filter | None = None,
    *,
    proposal: int | None = None,
    least_sure_first: bool = False,
    limit: int | None = None,
    offset: int = 0,
    labels: Mapping[int, Label] | None = None,
) -> list[PooledItem]:
    """Oldest first or, of one proposal, most typical first. `labels` spares reading them again."""
    only, labels = only or Filter(), labels or classes.present_labels(tx)
    conditions: dict[str, Any] = {
        "unknown = ?": only.unknown,
        f"EXISTS (SELECT 1 FROM json_each(answers) WHERE value {AMONG})": only.answered_as,
        "instr(casefold(item || ' ' || coalesce(id, '')), ?)": only.search.casefold() or None,
        "time >= ?": only.since,
        "time < ?": only.until,
        f"number {AMONG}": only.numbers,
        "proposal = ?": proposal,
    }
    tests = {test: value for test, value in conditions.items() if value is not None}
    order = (
        "rank" if proposal else "confidence NULLS LAST, number" if least_sure_first else "number"
    )
    rows = tx.run(
        "SELECT number, id, time, unknown, proposal, answers, best, confidence, revision, "
        f"{items.given_columns('pool')} FROM {' AND '.join([_WITH_MEMBERS, *tests])} "
        f"ORDER BY {order} LIMIT ? OFFSET ?",
        *(*tests.values(), -1 if limit is None else limit, offset),
    )
    return [
        PooledItem(
            *(number, items.given(*item), own_id, moment(time), bool(unknown), holder),
            *(next(iter(given), None), labels.get(best), chance, revision, given),
        )
        for number, own_id, time, unknown, holder, answers, best, chance, revision, *item in rows
        for given in [
            list(dict.fromkeys(labels[n] for n in json.loads(answers or "[]") if n in labels))
        ]
    ]


def entries(
    tx: Transaction, numbers: Iterable[int] | None = None, *, labelled_too: bool = False
) -> dict[int, Entry]:
    """The items that are neither examples nor checks, by number."""
    where = "removed IS NULL" + ("" if labelled_too else f" AND NOT ({_IS_EXAMPLE} OR {_IS_CHECK})")
    if numbers is None:
        return _entries(tx, where)
    return _entries(tx, f"{where} AND number {AMONG}", numbers)


def latest(tx: Transaction, count: int) -> dict[int, Entry]:
    """A fair sample of the traffic, newest first. So it includes what has been learned since."""
    return _entries(tx, f"removed IS NULL OR {_IS_EXAMPLE} ORDER BY 1 DESC LIMIT ?", count)


def checked(tx: Transaction, numbers: Iterable[int]) -> set[int]:
    """Those of these items that are checks."""
    rows = tx.run(f"SELECT number FROM pool WHERE number {AMONG} AND {_IS_CHECK}", numbers)
    return {number for (number,) in rows}


def _entries(tx: Transaction, where: str, *values: object) -> dict[int, Entry]:
    query = f"SELECT number, {COLUMNS}, id FROM pool WHERE {where}"
    return {number: Entry(*rest) for number, *rest in tx.run(query, *values)}


def set_unknown(tx: Transaction, rows: Iterable[tuple[bool, int]]) -> None:
    """Record for each (is unknown, number) what the model says of it today."""
    tx.run_each("UPDATE pool SET unknown = NOT unknown WHERE unknown != ? AND number = ?", rows)


def remove_learned(tx: Transaction, change: int) -> None:
    """Take out the items that this change made examples of, unless a proposal holds them."""
    tx.run(
        f"UPDATE pool SET removed = ? WHERE number IN (SELECT number FROM {_WITH_MEMBERS} "
        "AND proposal IS NULL AND digest IN (SELECT digest FROM examples WHERE added = ?))",
        *(change, change),
    )


def remove_copies(tx: Transaction, change: int, digests: Iterable[int]) -> None:
    """Take out every item with one of these digests, also from proposals."""
    tx.run(f"UPDATE pool SET removed = ? WHERE removed IS NULL AND digest {AMONG}", change, digests)
    tx.run(
        "UPDATE proposals SET removed = ? WHERE removed IS NULL AND id NOT IN "
        f"(SELECT proposal FROM {_WITH_MEMBERS} AND proposal IS NOT NULL)",
        change,
    )


def delete_before(tx: Transaction, seconds: float) -> tuple[int, list[str]]:
    """Delete for good. Returns how many were pooled, and the text or name of each that went.

    What undo could bring back goes too, unless the file holds it as an example or a check anyway.
    """
    rows = tx.run(
        "DELETE FROM pool WHERE time < ? "
        f"AND (removed IS NULL OR NOT ({_IS_EXAMPLE} OR {_IS_CHECK})) "
        "RETURNING removed IS NULL, item",
        seconds,
    ).fetchall()
    tx.run("DELETE FROM proposals WHERE id NOT IN (SELECT proposal FROM members)")
    return sum(pooled for pooled, _ in rows), [item for _, item in rows]


def removed_by(tx: Transaction, change: int) -> int:
    return int(tx.value("SELECT count(*) FROM pool WHERE removed = ?", change))
