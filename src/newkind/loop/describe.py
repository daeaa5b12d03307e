"""Make classes from their names and descriptions alone."""

from collections.abc import Iterable, Mapping

from newkind.errors import InputError
from newkind.items.checking import as_keys
from newkind.items.cleaning import tidy
from newkind.items.labels import Label, folded, spoken
from newkind.loop.change import Edit, change
from newkind.loop.labels import check_one_type, class_name
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change
from newkind.store import classes

LONGEST_DESCRIPTION = 2000
MOST_CLASSES = 4000  # in one call; the fit costs their cube


def describe(state: State, given: Mapping[Label, str | None] | Iterable[Label]) -> Change:
    pairs = (
        given.items() if isinstance(given, Mapping) else [(n, None) for n in as_keys(given, "name")]
    )
    wanted = {class_name(name): _description(name, text) for name, text in pairs}
    if not 0 < len(wanted) <= MOST_CLASSES:
        raise InputError(f"describe from 1 to {MOST_CLASSES:,} classes, not {len(wanted):,}")
    check_one_type(wanted)
    snapshot = state.snapshot()
    snapshot.retention.require_relearning("make a class without examples")
    if snapshot.encoder and snapshot.encoder.kind == "picture":
        raise InputError("cannot describe classes: this model is for pictures, and reads no words")
    words = [f"{spoken(str(label))} {text}" for label, text in wanted.items()]
    identity = snapshot.retention.encoder_for(words, snapshot.encoder)

    def step(edit: Edit) -> None:
        state.encoders.record(edit.tx, identity)
        numbers = edit.ensure_classes(wanted)
        labels, held = classes.labels(edit.tx), classes.descriptions(edit.tx)
        for number, text in {
            numbers[folded(label)]: text for label, text in wanted.items()
        }.items():
            if held.get(number) != text:
                classes.revise(edit.tx, edit.number, number, labels[number], text)
        new = len(labels) - len(edit.before.labels)
        edit.counts = {"classes": len(wanted), "new_classes": new}
        edit.summary = f"Described {counted(len(wanted), 'class')}, {new:,} of them new."

    return change(state, "describe", step)


def _description(name: Label, text: object) -> str:
    if text is not None and (not isinstance(text, str) or len(text) > LONGEST_DESCRIPTION):
        most = f"{LONGEST_DESCRIPTION:,} characters"
        raise InputError(f"the description of {name!r} must be None or a text of at most {most}")
    if not (plain := tidy(text or "")) and not isinstance(name, str):
        raise InputError(f"the class {name} needs a description, since a number says nothing")
    return plain
