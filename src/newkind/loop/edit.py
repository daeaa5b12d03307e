"""Change one's mind about what a model has learned."""

from collections.abc import Sequence
from typing import Any

from newkind import encoders
from newkind.errors import InputError, NotFoundError, OutdatedError
from newkind.items import Id, Item, caption
from newkind.items.checking import as_labels
from newkind.items.cleaning import digest
from newkind.items.labels import Label, folded, spoken
from newkind.loop.change import Edit, change
from newkind.loop.encoding import Encoders, first_identity
from newkind.loop.labels import check_one_type, class_name, find_class
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import (
    Transaction,
    checks,
    classes,
    examples,
    history,
    items,
    pool,
    proposals,
    settings,
)
from newkind.store.entries import Packed
from newkind.store.items import PLACES, Place

Reference = Item | int
"""An item, or the model's number for it."""

_NOUNS = {"examples": "example", "pool": "pooled item", "checks": "check"}


def rename(state: State, old: Label, new: Label) -> Change:
    label = class_name(new)

    def step(edit: Edit) -> None:
        labels = edit.before.labels
        number = find_class(labels, old)
        others = [other for other in labels.values() if other != labels[number]]
        if folded(label) in map(folded, others):
            raise InputError(f"there is a class {label!r} already; merge the two to join them")
        check_one_type([*others, label])
        if label != labels[number]:
            description = classes.descriptions(edit.tx).get(number)
            classes.revise(edit.tx, edit.number, number, label, description)
            _relabel_checks(edit, [labels[number]], label)
        edit.summary = f"Renamed {labels[number]!r} to {label!r}."

    return change(state, "rename", step)


def merge(state: State, names: Sequence[Label], into: Label) -> Change:
    label = class_name(into)
    if not names:
        raise InputError("name the classes to merge")

    def step(edit: Edit) -> None:
        labels = edit.before.labels
        sources = {find_class(labels, name) for name in names}
        target = edit.ensure_classes([label])[folded(label)]
        _merge_descriptions(edit, sources - {target}, target)
        classes.merge(edit.tx, edit.number, sources - {target}, target)
        edit.counts = {"examples": edit.move_classes(sources - {target}, target)}
        _relabel_checks(edit, [labels[number] for number in sources], labels.get(target, label))
        joined = ", ".join(repr(labels[number]) for number in labels if number in sources)
        edit.summary = f"Merged {joined} into {labels.get(target, label)!r}."

    return change(state, "merge", step)


def _merge_descriptions(edit: Edit, sources: set[int], target: int) -> None:
    """What a class was known by, be it only its name, goes on to the class that it joins."""
    labels, held = classes.labels(edit.tx), classes.descriptions(edit.tx)
    if parts := [held[n] or spoken(str(labels[n])) for n in labels if n in sources and n in held]:
        description = "; ".join(filter(None, [held.get(target), *parts]))
        classes.revise(edit.tx, edit.number, target, labels[target], description)


def _relabel_checks(edit: Edit, old: Sequence[Label], new: Label) -> None:
    spellings = [one for one in checks.labels(edit.tx) if folded(one) in map(folded, old)]
    checks.relabel(edit.tx, edit.number, spellings, new)


def relabel(state: State, references: Sequence[Reference], label: Any) -> Change:
    [names] = as_labels([label], 1, several=state.snapshot().retention.multi_label)
    if names is None:
        raise InputError("a class's name cannot be empty")

    def step(edit: Edit) -> None:
        edit.before.retention.require_relearning("relabel an example")
        found, numbers = locate(edit, "examples", references), edit.ensure_classes(names)
        targets = [numbers[folded(name)] for name in names]
        examples.move(edit.tx, edit.number, found, targets or [None])
        edit.counts = {"examples": _count(edit, found)}
        shown = " and ".join(map(repr, names)) or "none of the classes"
        edit.summary = f"Relabelled {counted(edit.counts['examples'], 'example')} as {shown}."

    return change(state, "relabel", step)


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
        gone |= {p: min(gone[p], _count(edit, found[p])) for p in ("examples", "checks")}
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


def rebuild(state: State, choice: encoders.Choice) -> Change:
    with state.store.read() as tx:
        state.retention(tx).require_relearning("rebuild")
        held = _unencoded(tx, {})
    new = Encoders(choice, state.encoders.device)
    encoder = encoders.load(choice, device=new.device)
    identity = first_identity(encoder, list(held.values())) if held else encoder.identity
    vectors = dict(zip(held, new.packed(identity, list(held.values())), strict=True))

    def step(edit: Edit) -> None:
        late = _unencoded(edit.tx, vectors)  # collected while the rest were being encoded
        vectors.update(zip(late, new.packed(identity, list(late.values())), strict=True))
        for place in PLACES:
            rows = items.digests(edit.tx, place).items()
            items.repack(edit.tx, place, ((number, vectors[own]) for number, own in rows))
        settings.set_encoder(edit.tx, identity)
        edit.final, edit.summary = True, f"Rebuilt on the encoder {identity.name}."

    state.encoders.offer(identity, new.get(identity))
    result = change(state, "rebuild", step, afresh=True)
    state.encoders.choice = choice
    return result


def undo(state: State, expected: int | None) -> Change:
    def step(edit: Edit) -> None:
        edit.before.retention.require_undo()
        last = next((c for c in reversed(history.select(edit.tx)) if c.state != "undone"), None)
        if last is None or last.number is None:
            raise InputError("there is nothing to undo")
        if expected not in (None, last.number):
            raise OutdatedError(f"the last change is now another: {last.summary}")
        if last.state == "final":
            raise InputError(f"the last change can no longer be undone: {last.summary}")
        edit.number, edit.undone = last.number, last
        edit.touched = {"changes", *history.touched(edit.tx, last.number)}
        edit.summary = f"Undid change {last.number}: {last.summary}"
        decided = last.counts["examples"] if last.action in ("accept", "dismiss") else 0
        if (gone := last.counts.get("pooled", decided) - pool.removed_by(edit.tx, last.number)) > 0:
            edit.summary += f" Not back in the pool, as expired or cleared since: {gone:,}."
        history.undo(edit.tx, last.number)
        if _is_empty(edit):
            settings.set_encoder(edit.tx, None)  # nothing is left that it has encoded

    return change(state, "undo", step)


def _is_empty(edit: Edit) -> bool:
    learned = classes.labels(edit.tx) or edit.before.retention.sizes(edit.tx)
    return not learned and next(items.captions(edit.tx), None) is None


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


def _count(edit: Edit, found: dict[int, int]) -> int:
    """How many items these rows, each with its digest, stand for."""
    return len(set(found.values())) if edit.before.retention.multi_label else len(found)


def _unencoded(tx: Transaction, vectors: dict[int, Packed]) -> dict[int, Item]:
    """The items that have no vector here, by digest."""
    found: dict[int, Item] = {}
    for place in PLACES:
        digests = {n: own for n, own in items.digests(tx, place).items() if own not in vectors}
        found |= {digests[n]: item for n, item in items.held(tx, place, digests).items()}
    return found
