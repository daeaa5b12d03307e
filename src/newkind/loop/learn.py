"""Turn rows of items and labels into examples, and say what became of each row."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from newkind.errors import InputError, ManyClassesError, Message, Option
from newkind.items import Id, Item, caption, is_blank
from newkind.items.cleaning import digest
from newkind.items.labels import Label, Labels, folded
from newkind.loop.change import Edit, change
from newkind.loop.encoding import Workers, check_language
from newkind.loop.labels import check_one_type
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import Transaction, classes, examples, pool, settings
from newkind.store.entries import Entry, Packed

log = logging.getLogger("newkind")

_REMARKS = {
    "no_class": "of no class",
    "repeats": "repeated or already learned",
    "blank_items": "skipped for a blank text",
    "empty_labels": "skipped for an empty label",
    "respelled": "under another spelling of a label",
    "conflicts": "kept under more than one label",
    "corrected": "in place of an earlier label",
}
MANY_CLASSES = 1000  # new ones that have one or two examples each

Pair = tuple[int, str | None]
"""An item's digest, with a folded label or None for no class."""


def learn(
    state: State,
    items: Sequence[Item],
    labels: Sequence[Labels | None],
    ids: Sequence[Id | None],
    times: Sequence[float],
    workers: Workers | None = None,
    *,
    closed: bool = False,
    many_classes: bool = False,
) -> Change:
    blank = list(map(is_blank, items))
    usable = {row: own for row, own in enumerate(labels) if own is not None and not blank[row]}
    if not usable:
        cause = "every row has a blank text or an empty label" if items else "there are no rows"
        raise InputError(f"nothing to learn: {cause}")
    uses = Counter(label for own in usable.values() for label in own)
    keys, digests = (
        {label: folded(label) for label in uses},
        {row: digest(items[row]) for row in usable},
    )
    pairs: list[tuple[int, Pair]] = [
        (row, (digests[row], key))
        for row, own in usable.items()
        for key in [keys.get(one) for one in own] or [None]
    ]
    firsts = {pair: row for row, pair in reversed(pairs)}

    with state.reading() as (tx, snapshot):
        held = _held(tx, snapshot, firsts)
    check_one_type([*snapshot.classes, *uses])
    named, old = {key: label for label, key in keys.items()}, set(map(folded, snapshot.classes))
    sizes = Counter(named[key] for _, key in firsts if key is not None and key not in old)
    snapshot.retention.check_new_classes(sizes)
    if not many_classes:
        _check_plausible(sizes)

    # Encoding is slow, so it comes before the edit.
    encoded: dict[int, tuple[Packed, bytes | None]] = {}

    def missing() -> dict[int, Item]:
        rows = sorted(row for pair, row in firsts.items() if pair not in held)
        return {digests[row]: items[row] for row in rows if digests[row] not in encoded}

    def encode(some: dict[int, Item]) -> None:
        packed = state.encoders.packed(identity, list(some.values()), workers) if some else []
        files = snapshot.retention.files(list(some.values()))
        encoded.update(zip(some, zip(packed, files, strict=True), strict=True))

    new = missing()
    check_language(list(new.values()), snapshot.encoder)
    identity = snapshot.retention.encoder_for(list(new.values()), snapshot.encoder)
    encode(new)
    conflicts: dict[int, Item] = {}

    def step(edit: Edit) -> None:
        nonlocal held
        if edit.before.revision != snapshot.revision:  # a repeat may have been forgotten since
            held = _held(edit.tx, edit.before, firsts)
            encode(missing())
        state.encoders.record(edit.tx, identity)
        # The commonest spelling of a new label names its class, whatever the order of the rows.
        numbers = edit.ensure_classes(sorted(uses, key=lambda label: (-uses[label], label)))
        fresh = {pair: row for pair, row in firsts.items() if pair not in held}
        rows = [
            (Entry.of(items[row], own, packed, ids[row], times[row], file), numbers.get(key or ""))
            for row, (own, key) in pairs
            if fresh.get((own, key)) == row or ids[row] is not None
            for packed, file in [encoded.get(own, (Packed(), None))]
        ]
        corrected = examples.withdraw(edit.tx, edit.number, rows)
        added = edit.learn(rows)
        if closed:
            policy = replace(edit.before.checkpoint.policy, reject_share=0)
            settings.set_policy(edit.tx, edit.number, policy)
        pool.remove_learned(edit.tx, edit.number)
        examples.inherit_ids(edit.tx, edit.number)

        if snapshot.retention.multi_label:
            added = len({own for own, _ in fresh})
        else:
            counts = Counter(own for own, _ in _held(edit.tx, edit.before, firsts) or firsts)
            conflicts.update({own: items[row] for row, own in digests.items() if counts[own] > 1})
        spellings = {folded(label): label for label in sorted(uses, key=uses.__getitem__)}
        spellings |= {folded(label): label for label in edit.before.classes}
        edit.counts = {
            "examples": added,
            "new_classes": len(numbers) - len(edit.before.labels),
            "no_class": sum(key is None for _, key in fresh),
            "repeats": len(usable) - added,
            "blank_items": sum(blank),
            "empty_labels": len(items) - len(usable) - sum(blank),
            "respelled": sum(n for label, n in uses.items() if spellings[folded(label)] != label),
            "conflicts": len(conflicts),
        } | ({"corrected": corrected} if corrected else {})
        edit.summary = _summary(edit.counts, len(edit.alive_classes()))

    result = change(state, "learn", step)
    if result.effect and result.effect.rejected and not snapshot.classes:
        log.info(
            "%s", Message("If the classes cover everything, pass ", Option("closed", True), ".")
        )
    for item in list(conflicts.values())[:5]:
        log.warning("Under more than one label: %r", caption(item)[:80])
    return result


def _check_plausible(sizes: Counter[Label]) -> None:
    if (tiny := sum(size <= 2 for size in sizes.values())) >= max(MANY_CLASSES, len(sizes) / 2):
        raise ManyClassesError(
            f"the labels would make {len(sizes):,} new classes, {tiny:,} of them with one or two "
            f"examples, such as {min(sizes, key=sizes.__getitem__)!r:.60}; is it the right column? "
            "If so, pass ",
            Option("many_classes", True),
        )


def _held(tx: Transaction, snapshot: Snapshot, pairs: dict[Pair, int]) -> set[Pair]:
    """The examples that the model has of these items, under whichever label."""
    keys: dict[int | None, str] = {n: folded(label) for n, label in classes.labels(tx).items()}
    found = snapshot.retention.learned_already(tx, {own for own, _ in pairs})
    return {(own, keys.get(number)) for own, number in found}


def _summary(counts: dict[str, int], class_count: int) -> str:
    remarks = [
        f"{counts[name]:,} {remark}" for name, remark in _REMARKS.items() if counts.get(name)
    ]
    return (
        f"Learned {counted(counts['examples'], 'example')}; "
        f"{counted(class_count, 'class')}, {counts['new_classes']:,} of them new."
        + (f" Rows: {', '.join(remarks)}." if remarks else "")
    )
