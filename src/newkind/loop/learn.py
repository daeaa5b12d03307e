"""Turn rows of items and labels into examples, and say what became of each row."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from newkind.errors import InputError, ManyClassesError, Message, Option
from newkind.items import Id, Item, caption, is_blank
from newkind.items.cleaning import digest
from newkind.items.labels import EMPTY, Label, folded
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
"""An item's digest, with its folded label."""


def learn(
    state: State,
    items: Sequence[Item],
    labels: Sequence[Label | None],
    ids: Sequence[Id | None],
    times: Sequence[float],
    workers: Workers | None = None,
    *,
    closed: bool = False,
    many_classes: bool = False,
) -> Change:
    blank = list(map(is_blank, items))
    usable = [row for row in range(len(items)) if not blank[row] and labels[row] != EMPTY]
    if not usable:
        cause = "every row has a blank text or an empty label" if items else "there are no rows"
        raise InputError(f"nothing to learn: {cause}")
    uses = Counter(label for row in usable if (label := labels[row]) is not None)
    keys = {label: folded(label) for label in uses} | {None: None}
    pairs: dict[int, Pair] = {row: (digest(items[row]), keys[labels[row]]) for row in usable}
    firsts = {pair: row for row, pair in reversed(pairs.items())}

    with state.reading() as (tx, snapshot):
        held = _held(tx, snapshot, firsts)
    check_one_type([*snapshot.classes, *uses])
    named, old = {key: label for label, key in keys.items()}, set(map(folded, snapshot.classes))
    sizes = Counter(
        label for _, key in firsts if (label := named[key]) is not None and key not in old
    )
    snapshot.retention.check_new_classes(sizes)
    if not many_classes:
        _check_plausible(sizes)

    # Encoding is slow, so it comes before the edit.
    new = [items[row] for pair, row in firsts.items() if pair not in held][::-1]
    check_language(new, snapshot.encoder)
    identity = snapshot.retention.encoder_for(new, snapshot.encoder)
    encoded: dict[int, tuple[Packed, bytes | None]] = {}

    def encode(held: set[Pair]) -> None:
        rows = sorted(
            row for pair, row in firsts.items() if pair not in held and row not in encoded
        )
        some = [items[row] for row in rows]
        vectors = state.encoders.packed(identity, some, workers) if some else []
        encoded.update(
            zip(rows, zip(vectors, snapshot.retention.files(some), strict=True), strict=True)
        )

    encode(held)
    conflicts: dict[int, Item] = {}

    def step(edit: Edit) -> None:
        if edit.before.revision != snapshot.revision:  # a repeat may have been forgotten since
            encode(_held(edit.tx, edit.before, firsts))
        state.encoders.record(edit.tx, identity)
        # The commonest spelling of a new label names its class, whatever the order of the rows.
        numbers = edit.ensure_classes(sorted(uses, key=lambda label: (-uses[label], label)))
        rows = [
            (
                Entry.of(items[row], own, vector, ids[row], times[row], file),
                numbers[key] if key else None,
            )
            for row, (own, key) in pairs.items()
            if row in encoded or ids[row] is not None
            for vector, file in [encoded.get(firsts[own, key], (Packed(), None))]
        ]
        corrected = examples.withdraw(edit.tx, edit.number, rows)
        added = edit.learn(rows)
        if closed:
            settings.set_policy(
                edit.tx, edit.number, replace(edit.before.checkpoint.policy, reject_share=0)
            )
        pool.remove_learned(edit.tx, edit.number)
        examples.inherit_ids(edit.tx, edit.number)

        spellings = {folded(label): label for label in sorted(uses, key=uses.__getitem__)}
        spellings |= {folded(label): label for label in edit.before.classes}
        label_counts = Counter(own for own, _ in _held(edit.tx, edit.before, firsts) or firsts)
        conflicts.update(
            {own: items[row] for (own, _), row in firsts.items() if label_counts[own] > 1}
        )
        edit.counts = {
            "examples": added,
            "new_classes": len(numbers) - len(edit.before.labels),
            "no_class": sum(pairs[row][1] is None for row in encoded),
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
