"""Rename and merge classes, and relabel examples."""

from collections.abc import Sequence
from typing import Any

from newkind.errors import InputError
from newkind.items.checking import as_labels
from newkind.items.labels import Label, folded, spoken
from newkind.loop.change import Edit, change
from newkind.loop.forget import Reference, count_items, locate
from newkind.loop.labels import check_one_type, class_name, find_class
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import (
    checks,
    classes,
    examples,
)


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
        edit.counts = {"examples": count_items(edit, found)}
        shown = " and ".join(map(repr, names)) or "none of the classes"
        edit.summary = f"Relabelled {counted(edit.counts['examples'], 'example')} as {shown}."

    return change(state, "relabel", step)
