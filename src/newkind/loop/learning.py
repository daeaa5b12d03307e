"""Turn rows of items and labels into examples, and say what became of each row."""

from collections import Counter
from collections.abc import Sequence

from newkind.errors import InputError
from newkind.items.checking import EMPTY, Id, Item, Label, digest, folded, tidied
from newkind.items.pictures import caption
from newkind.loop.core import Core, log
from newkind.loop.encoding import files_to_keep
from newkind.loop.labels import check_one_type, ensure_classes
from newkind.loop.workers import Workers, packed_vectors
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import examples, pool
from newkind.store.columns import Entry

_REMARKS = {
    "no_class": "of no class",
    "repeats": "repeated or already learned",
    "blank_items": "skipped for a blank text",
    "empty_labels": "skipped for an empty label",
    "respelled": "under another spelling of a label",
    "conflicts": "kept under more than one label",
}


def learn(
    core: Core,
    items: Sequence[Item],
    labels: Sequence[Label | None],
    ids: Sequence[Id | None],
    times: Sequence[float],
    workers: Workers | None = None,
) -> Change:
    plain = [tidied(item) for item in items]
    usable = [row for row, item in enumerate(plain) if item and labels[row] != EMPTY]
    if not usable:
        cause = "every row has a blank text or an empty label" if items else "there are no rows"
        raise InputError(f"nothing to learn: {cause}")
    uses = Counter(label for row in usable if (label := labels[row]) is not None)
    check_one_type(uses)
    keys = {label: folded(label) for label in uses} | {None: None}
    digests = {row: digest(plain[row]) for row in usable}

    with core.database.read() as db:
        snapshot = core.snapshot(db)
        held = examples.labels_of(db, digests.values()) if core.keeper.relearns else []
    check_one_type([*snapshot.classes, *uses])
    pairs = {(known, None if label is None else folded(label)) for known, label in held}
    fresh = []
    for row in usable:
        if (pair := (digests[row], keys[labels[row]])) not in pairs:
            pairs.add(pair)
            fresh.append(row)

    named = {key: label for label, key in keys.items() if label is not None}
    old = set(map(folded, snapshot.classes))
    core.keeper.check_new_classes(
        Counter(named[k] for _, k in pairs if k in named and k not in old)
    )

    # The slow part comes before the transaction, so that it holds up no other writer.
    new = [plain[row] for row in fresh]
    core.encoding.check_language(new, snapshot.encoder)
    identity = core.encoding.identity_for(new, snapshot.encoder)
    vectors = packed_vectors(core, identity, new, workers)
    files = files_to_keep(new) if core.keeper.keeps_examples else [None] * len(new)

    with core.change("learn") as edit:
        core.encoding.keep(edit.db, identity)
        # The commonest spelling of a new label names its class, whatever the order of the rows.
        numbers = ensure_classes(edit, sorted(uses, key=lambda label: (-uses[label], label)))
        entries = [
            (
                Entry.of(items[row], digests[row], vector, ids[row], times[row], file),
                None if (key := keys[labels[row]]) is None else numbers[key],
            )
            for row, vector, file in zip(fresh, vectors, files, strict=True)
        ]
        added = core.keeper.add(edit.db, edit.number, entries)
        pool.remove_learned(edit.db, edit.number)

        spellings = {folded(label): label for label in sorted(uses, key=uses.__getitem__)}
        spellings |= {folded(label): label for label in edit.before.classes}
        label_counts = Counter(known for known, _ in pairs)
        conflicts = {digests[row]: plain[row] for row in usable if label_counts[digests[row]] > 1}
        edit.counts = {
            "examples": added,
            "new_classes": len(numbers) - len(edit.before.labels),
            "no_class": sum(number is None for _, number in entries),
            "repeats": len(usable) - added,
            "blank_items": plain.count(""),
            "empty_labels": len(items) - len(usable) - plain.count(""),
            "respelled": sum(n for label, n in uses.items() if spellings[folded(label)] != label),
            "conflicts": len(conflicts),
        }
        edit.summary = _summary(edit.counts, len(numbers))
    for item in list(conflicts.values())[:5]:
        log.warning("Under more than one label: %r", caption(item)[:80])
    return edit.result


def _summary(counts: dict[str, int], classes: int) -> str:
    remarks = [f"{counts[name]:,} {remark}" for name, remark in _REMARKS.items() if counts[name]]
    return (
        f"Learned {counted(counts['examples'], 'example')}; "
        f"{counted(classes, 'class')}, {counts['new_classes']:,} of them new."
        + (f" Rows: {', '.join(remarks)}." if remarks else "")
    )
