"""The proposals of a model."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from newkind.items.checking import Label
from newkind.results import Proposal
from newkind.store import classes
from newkind.store.columns import AMONG, listed
from newkind.store.pool import COLUMNS, WITH_MEMBERS, pooled_item


@dataclass(frozen=True)
class Draft:
    name: Label
    keywords: list[str]
    new: bool
    nearest: int | None
    members: Sequence[int]
    """Pooled items' numbers, most typical first."""


def add(db: Connection, draft: Draft) -> int:
    """Items that have left the pool are passed over; those of another proposal move to this."""
    [proposal] = db.execute(
        "INSERT INTO proposals (name, keywords, new, nearest) VALUES (?, ?, ?, ?) RETURNING id",
        [draft.name, json.dumps(draft.keywords, ensure_ascii=False), draft.new, draft.nearest],
    ).fetchone()
    db.execute(
        "REPLACE INTO members SELECT number, ?, key FROM json_each(?) "
        "JOIN pool ON number = value WHERE removed IS NULL",
        [proposal, listed(draft.members)],
    )
    return int(proposal)


def select(
    db: Connection, ids: Iterable[int] | None = None, *, members: int | None = None
) -> list[Proposal]:
    """Largest first, each with at most `members` of its members."""
    labels = classes.labels(db)
    query = """SELECT proposals.id, name, keywords, new, nearest, count(*) FROM proposals
        JOIN members ON proposal = proposals.id
        WHERE proposals.removed IS NULL
        AND pooled NOT IN (SELECT number FROM pool WHERE removed IS NOT NULL)"""
    if ids is not None:
        query += f" AND proposals.id {AMONG}"
    rows = db.execute(
        f"{query} GROUP BY 1 ORDER BY 6 DESC, 1", [] if ids is None else [listed(ids)]
    )
    proposals = []
    for proposal, name, keywords, new, nearest, size in rows.fetchall():
        pooled = db.execute(
            f"SELECT {COLUMNS} FROM {WITH_MEMBERS} AND proposal = ? ORDER BY rank LIMIT ?",
            [proposal, -1 if members is None else members],
        )
        # A class may have been renamed since it was suggested.
        shown = name if new else labels.get(nearest, name)
        proposals.append(
            Proposal(
                *(proposal, shown, json.loads(keywords), bool(new), labels.get(nearest), size),
                [pooled_item(row) for row in pooled],
            )
        )
    return proposals


def rename(db: Connection, proposal: int, name: Label) -> None:
    db.execute("UPDATE proposals SET name = ?, new = 1 WHERE id = ?", [name, proposal])


def decide(db: Connection, change: int, ids: Iterable[int]) -> None:
    db.execute(f"UPDATE proposals SET removed = ? WHERE id {AMONG}", [change, listed(ids)])


def release(db: Connection, numbers: Iterable[int]) -> None:
    """Take pooled items out of their proposals. They stay in the pool."""
    db.execute(f"DELETE FROM members WHERE pooled {AMONG}", [listed(numbers)])


def delete(db: Connection, ids: Iterable[int] | None = None) -> None:
    if ids is None:
        db.execute("DELETE FROM proposals")
    else:
        db.execute(f"DELETE FROM proposals WHERE id {AMONG}", [listed(ids)])


def delete_stale(db: Connection) -> None:
    """Delete those that have lost an item for good, since their keywords may quote it."""
    db.execute(
        "DELETE FROM proposals WHERE id IN "
        "(SELECT proposal FROM members JOIN pool ON number = pooled WHERE removed IS NOT NULL)"
    )
