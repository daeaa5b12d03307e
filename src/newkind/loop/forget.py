"""Find the rows that a caller means, and forget or erase them."""

from collections.abc import Sequence

from newkind.errors import InputError, NotFoundError
from newkind.items import Id, Item, caption
from newkind.items.cleaning import digest
from newkind.items.labels import Label
from newkind.loop.change import Edit, change
from newkind.loop.labels import find_class
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import (
    items,
    proposals,
)
from newkind.store.items import PLACES, Place

Reference = Item | int
"""An item, or the model's number for it."""

_NOUNS = {"examples": "example", "pool": "pooled item", "checks": "check"}


def forget(
    state: State,
    name: Label | None,
    references: dict[Place, Sequence[Reference]],
    ids: Sequence[Id],
    *,
    erase: bool,
) -> Change:
    if name is None and not any(references.values()) and not ids and not erase:
        raise InputError("say what to forget: a class, examples, pooled items or ids")

    def step(edit: Edit) -> None:
        tx, retention = edit.tx, edit.before.retention
        if references.get("examples") or (erase and name is not None):
            retention.require_relearning("take examples out again")
        found = {p: locate(edit, p, references.get(p, ()), removed_too=erase) for p in PLACES}
        missing = set(map(str, ids))
        for place in PLACES if ids else ():
            rows = items.find(tx, place, "id", map(str, ids), removed_too=erase)
            found[place] |= {row[0]: row[1] for row in rows}
            missing -= {row[2] for row in rows}
        if missing:
            retention.require_relearning(
                f"forget the id {min(missing)!r}, which no pooled item has"
            )
            raise NotFoundError(f"no example, check or pooled item has the id {min(missing)!r}")

        whole, what = 0, ""
        digests = {one for some in found.values() for one in some.values()}
        copies = dict.fromkeys(PLACES, digests)
        if name is not None:
            number = find_class(edit.before.labels, name)
            own = digests | {row[1] for row in items.find(tx, "examples", "class", [number])}
            # A class's texts that are also under another label stay that label's examples.
            copies |= {"pool": own, "checks": own}
            whole, what = edit.move_classes([number], None), f"{edit.before.labels[number]!r}: "
        for place in PLACES if erase else ():  # a text is not gone while a copy of it stays
            found[place] |= {
                row[0]: row[1] for row in items.find(tx, place, "digest", copies[place])
            }
        if found["examples"]:
            retention.require_relearning("take examples out again")

        gone = {place: items.remove(tx, place, edit.number, found[place]) for place in PLACES}
        gone |= {p: min(gone[p], count_items(edit, found[p])) for p in ("examples", "checks")}
        edit.counts = {"examples": whole + gone["examples"], "pooled": gone["pool"]}
        if erase:
            proposals.delete_stale(tx)
        edit.final = edit.erases = erase
        parts = [counted(edit.counts["examples"], "example"), counted(gone["pool"], "pooled item")]
        if gone["checks"]:
            edit.counts["checks"] = gone["checks"]
            parts = [
                *(parts if whole or gone["examples"] or gone["pool"] else []),
                counted(gone["checks"], "check"),
            ]
        edit.summary = f"{'Erased' if erase else 'Forgot'} {what}{' and '.join(parts)}."

    return change(state, "forget", step)


def locate(
    edit: Edit, place: Place, references: Sequence[Reference], *, removed_too: bool = False
) -> dict[int, int]:
    """The digest of each row that is meant, by its number. Every reference must match."""
    found: dict[int, int] = {}
    for key in ("digest", "number"):
        wanted = {
            one if isinstance(one, int) else digest(one): one
            for one in references
            if isinstance(one, int) == (key == "number")
        }
        rows = items.find(edit.tx, place, key, wanted, removed_too=removed_too) if wanted else []
        if missing := wanted.keys() - {row[2] for row in rows}:
            one = wanted[min(missing)]
            shown = one if isinstance(one, int) else caption(one)
            raise NotFoundError(f"there is no {_NOUNS[place]} {shown!r:.80}")
        found |= {row[0]: row[1] for row in rows}
    if edit.before.retention.multi_label and place != "pool":  # there is a row for each label
        found |= {row[0]: row[1] for row in items.find(edit.tx, place, "digest", found.values())}
    return found


def count_items(edit: Edit, found: dict[int, int]) -> int:
    """How many items these rows, each with its digest, stand for."""
    return len(set(found.values())) if edit.before.retention.multi_label else len(found)
