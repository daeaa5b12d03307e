"""The proposals of a model."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from newkind.items.labels import Label
from newkind.results import Proposal
from newkind.store import classes, pool
from newkind.store.database import AMONG, Transaction


@dataclass(frozen=True)
class Draft:
    name: Label
    keywords: list[str]
    new: bool
    nearest: int | None
    members: Sequence[int]
    """Pooled items' numbers, most typical first."""


def add(tx: Transaction, draft: Draft) -> int:
    """Items that have left the pool are passed over; those of another proposal move to this."""
    proposal: int = tx.value(
        "INSERT INTO proposals (name, keywords, new, nearest) VALUES (?, ?, ?, ?) RETURNING id",
        *(
            draft.name if draft.new else "",
            json.dumps(draft.keywords, ensure_ascii=False),
            draft.new,
            draft.nearest,
        ),
    )
    tx.run(
        "REPLACE INTO members SELECT number, ?, key FROM json_each(?) "
        "JOIN pool ON number = value WHERE removed IS NULL",
        *(proposal, draft.members),
    )
    return proposal


def select(
    tx: Transaction, ids: Iterable[int] | None = None, *, members: int | None = None
) -> list[Proposal]:
    """Largest first, each with at most `members` of its members."""
    labels = classes.present_labels(tx)
    rows = tx.run(
        f"""SELECT proposals.id, name, keywords, new, nearest, count(*) FROM proposals
        JOIN members ON proposal = proposals.id WHERE proposals.removed IS NULL
        AND pooled NOT IN (SELECT number FROM pool WHERE removed IS NOT NULL)
        {"" if ids is None else f"AND proposals.id {AMONG}"} GROUP BY 1 ORDER BY 6 DESC, 1""",
        *([] if ids is None else [ids]),
    )
    found = []
    for proposal, name, keywords, new, number, size in rows.fetchall():
        # Its class may have been renamed or merged since it was suggested.
        nearest = labels.get(number)
        shown = name if nearest is None or new else nearest
        pooled = (
            pool.select(tx, proposal=proposal, limit=members, labels=labels) if members != 0 else []
        )
        found.append(
            Proposal(proposal, shown, json.loads(keywords), bool(new), nearest, size, pooled)
        )
    return found


def rename(tx: Transaction, proposal: int, name: Label, own: int | None) -> None:
    """`own` is the class of that name, if there is one."""
    query = "UPDATE proposals SET name = ?, new = ?, nearest = coalesce(?, nearest) WHERE id = ?"
    tx.run(query, "" if own else name, own is None, own, proposal)


def remove(tx: Transaction, change: int, ids: Iterable[int]) -> None:
    tx.run(f"UPDATE proposals SET removed = ? WHERE id {AMONG}", change, ids)


def remove_orphans(tx: Transaction, change: int) -> None:
    """Those that were for a class that is gone."""
    query = "UPDATE proposals SET removed = ? WHERE removed IS NULL AND NOT new AND nearest NOT "
    tx.run(query + AMONG, change, classes.successors(tx))


def release(tx: Transaction, numbers: Iterable[int]) -> None:
    """Take pooled items out of their proposals. They stay in the pool."""
    tx.run(f"DELETE FROM members WHERE pooled {AMONG}", numbers)


def delete(tx: Transaction, ids: Iterable[int] | None = None) -> None:
    """These, or all that are undecided. Undo may still bring back a decided one."""
    if ids is None:
        tx.run("DELETE FROM proposals WHERE removed IS NULL")
    else:
        tx.run(f"DELETE FROM proposals WHERE id {AMONG}", ids)


def delete_stale(tx: Transaction) -> None:
    """Delete those that have lost an item for good, since their keywords may quote it."""
    tx.run(
        "DELETE FROM proposals WHERE id IN "
        "(SELECT proposal FROM members JOIN pool ON number = pooled WHERE removed IS NOT NULL)"
    )


def wordings(tx: Transaction) -> dict[int, tuple[Label, list[str]]]:
    """The name and keywords of each, decided or not."""
    rows = tx.run("SELECT id, name, keywords FROM proposals")
    return {proposal: (name, json.loads(keywords)) for proposal, name, keywords in rows}


def reword(tx: Transaction, proposal: int, name: Label, keywords: list[str]) -> None:
    query = "UPDATE proposals SET name = ?, keywords = ? WHERE id = ?"
    tx.run(query, name, json.dumps(keywords, ensure_ascii=False), proposal)
