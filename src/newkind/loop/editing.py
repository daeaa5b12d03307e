"""Change one's mind about what a model has learned."""

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

from newkind.errors import InputError, NotFoundError, OutdatedError
from newkind.items.checking import Id, Item, Label, check_share, digest, folded
from newkind.items.pictures import caption
from newkind.loop.core import Core, compare
from newkind.loop.labels import check_one_type, class_name, ensure_classes, find_class
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import classes, examples, history, items, pool, proposals, settings

Reference = Item | int
"""An item, or the model's number for it."""


def rename(core: Core, old: Label, new: Label) -> Change:
    label = class_name(new)
    with core.change("rename") as edit:
        labels = edit.before.labels
        number = find_class(labels, old)
        others = [other for other in labels.values() if other != labels[number]]
        if folded(label) in map(folded, others):
            raise InputError(f"there is a class {label!r} already; merge the two to join them")
        check_one_type([*others, label])
        if label != labels[number]:
            classes.rename(edit.db, edit.number, number, label)
        edit.summary = f"Renamed {labels[number]!r} to {label!r}."
    return edit.result


def merge(core: Core, names: Sequence[Label], into: Label) -> Change:
    label = class_name(into)
    if not names:
        raise InputError("name the classes to merge")
    with core.change("merge") as edit:
        labels = edit.before.labels
        sources = {find_class(labels, name) for name in names}
        target = ensure_classes(edit, [label])[folded(label)]
        edit.counts = {
            "examples": core.keeper.merge(edit.db, edit.number, sources - {target}, target)
        }
        joined = ", ".join(repr(labels[number]) for number in labels if number in sources)
        edit.summary = f"Merged {joined} into {labels.get(target, label)!r}."
    return edit.result


def relabel(core: Core, references: Sequence[Reference], label: Label | None) -> Change:
    core.keeper.need_examples("relabel an example")
    name = None if label is None else class_name(label)
    with core.change("relabel") as edit:
        numbers = list(_locate(edit.db, "examples", references))
        target = None if name is None else ensure_classes(edit, [name])[folded(name)]
        edit.counts = {"examples": examples.move(edit.db, edit.number, numbers, target)}
        shown = "none of the classes" if name is None else repr(name)
        edit.summary = f"Relabelled {counted(len(numbers), 'example')} as {shown}."
    return edit.result


def forget(
    core: Core,
    name: Label | None,
    references: dict[items.Table, Sequence[Reference]],
    ids: Sequence[Id],
    *,
    erase: bool,
) -> Change:
    if name is None and not any(references.values()) and not ids and not erase:
        raise InputError("say what to forget: a class, examples, pooled items or ids")
    if references["examples"] or (erase and name is not None):
        core.keeper.need_examples("take examples out again")
    with core.change("forget") as edit:
        db = edit.db
        found = {
            table: _locate(db, table, some, removed_too=erase) for table, some in references.items()
        }
        if (missing := _add_by_id(db, found, ids, removed_too=erase)) is not None:
            core.keeper.need_examples(f"forget the id {missing!r}, which no pooled item has")
            raise NotFoundError(f"no example or pooled item has the id {missing!r}")
        digests = {value for some in found.values() for value in some.values()}
        whole = 0
        if name is not None:
            number = find_class(edit.before.labels, name)
            digests |= {row[1] for row in items.find(db, "examples", "class", [number])}
            whole = core.keeper.forget(db, edit.number, number)
        if erase:  # a text is not gone while a copy of it stays
            for table in items.TABLES:
                # A class's texts that are also under another label stay that label's examples.
                if table == "pool" or name is None:
                    found[table] |= {
                        row[0]: row[1] for row in items.find(db, table, "digest", digests)
                    }
        if found["examples"]:
            core.keeper.need_examples("take examples out again")
        edit.counts = {
            "examples": whole + len(examples.remove(db, edit.number, found["examples"])),
            "pooled": pool.remove(db, edit.number, found["pool"]),
        }
        if erase:
            proposals.delete_stale(db)
            edit.final = edit.scrub = True
        what = "" if name is None else f"{edit.before.labels[number]!r}: "
        edit.summary = (
            f"{'Erased' if erase else 'Forgot'} {what}{counted(edit.counts['examples'], 'example')}"
            f" and {counted(edit.counts['pooled'], 'pooled item')}."
        )
    return edit.result


def set_reject_share(core: Core, share: float | None) -> Change:
    check_share(share)
    if share:
        core.keeper.need_examples("tell which score rejects that share of known items")
    with core.change("threshold") as edit:
        if share != edit.before.reject_share:
            settings.set_reject_share(edit.db, edit.number, share)
        edit.summary = "The model sets its own threshold."
        if share is not None:
            edit.summary = f"The threshold rejects about {share * 100:g}% of known items."
    return edit.result


def undo(core: Core, expected: int | None) -> Change:
    if not core.keeper.undo_depth:
        core.keeper.need_examples("undo")
    with core.database.write() as db:
        last = next((c for c in reversed(history.changes(db)) if c.state != "undone"), None)
        if last is None or last.number is None:
            raise InputError("there is nothing to undo")
        if expected not in (None, last.number):
            raise OutdatedError(f"the last change is now another: {last.summary}")
        if last.state == "final":
            raise InputError(f"the last change can no longer be undone: {last.summary}")
        before = core.snapshot(db)
        history.undo(db, last.number)
        was, now = compare(before, core.relearn(db, before))
    summary = f"Undid change {last.number}: {last.summary}"
    return replace(last, summary=summary, accuracy_before=was, accuracy_after=now, state="undone")


def _locate(
    db: Connection,
    table: items.Table,
    references: Sequence[Reference],
    *,
    removed_too: bool = False,
) -> dict[int, int]:
    """The digest of each row that is meant, by its number. Every reference must match."""
    by_column: dict[items.Column, dict[int, Reference]] = {
        "digest": {digest(one): one for one in references if not isinstance(one, int)},
        "number": {one: one for one in references if isinstance(one, int)},
    }
    found: dict[int, int] = {}
    for column, wanted in by_column.items():
        rows = items.find(db, table, column, wanted, removed_too=removed_too)
        if missing := wanted.keys() - {row[2] for row in rows}:
            noun = "example" if table == "examples" else "pooled item"
            one = wanted[min(missing)]
            shown = one if isinstance(one, int) else caption(one)
            raise NotFoundError(f"there is no {noun} {shown!r:.80}")
        found |= {row[0]: row[1] for row in rows}
    return found


def _add_by_id(
    db: Connection,
    found: dict[items.Table, dict[int, int]],
    ids: Sequence[Id],
    *,
    removed_too: bool,
) -> str | None:
    """Returns an id that nothing has, if there is one."""
    missing = set(map(str, ids))
    for table in items.TABLES if ids else ():
        rows = items.find(db, table, "id", map(str, ids), removed_too=removed_too)
        found[table] |= {row[0]: row[1] for row in rows}
        missing -= {row[2] for row in rows}
    return min(missing, default=None)
