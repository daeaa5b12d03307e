"""Look after the checks: labelled items of real traffic, which the model is only measured on."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation
from newkind.items import checking, is_blank
from newkind.items.cleaning import digest
from newkind.items.labels import folded
from newkind.loop import evaluate, export
from newkind.loop.change import Edit, change
from newkind.loop.encoding import check_language, files_to_keep
from newkind.loop.forget import forget
from newkind.loop.labels import check_one_type
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Change, Check
from newkind.store import checks, classes
from newkind.store.entries import Entry

MOST_CHECKS = 50_000  # every change predicts them all


class Checks:
    """Labelled items of real traffic. The model is measured on them, and never learns them."""

    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state

    def __iter__(self) -> Iterator[Check]:
        return iter(self.select())

    def __len__(self) -> int:
        with self._state().store.read() as tx:
            return checks.count(tx)

    def add(
        self,
        items: Iterable[Any],
        labels: Iterable[Any],
        *,
        ids: Iterable[object] | None = None,
        times: Iterable[Any] | None = None,
    ) -> Change:
        """Add a fair sample of the traffic. None, or a label that the model lacks, is no class.

        An item is a check once for each id, under its latest label.

        >>> _ = shop.checks.add(["my parcel never came", "any jobs?"], ["late_delivery", None])
        >>> shop.checks.evaluate().accuracy
        1.0
        """
        state, given = self._state(), checking.as_items(items)
        snapshot = state.snapshot()
        columns = (
            checking.as_labels(labels, len(given), several=snapshot.retention.multi_label),
            checking.as_ids(ids, len(given)),
            checking.as_times(times, len(given)),
        )
        rows = [
            (item, own, own_id, time)
            for item, own, own_id, time in zip(given, *columns, strict=True)
            if own is not None and not is_blank(item)
        ]
        if not rows:
            raise InputError("no checks to add: no row has both an item and a label")
        _check_room(len(rows))
        usable = [item for item, *_ in rows]
        snapshot.retention.require_checks()
        check_language(usable, snapshot.encoder)
        identity = snapshot.retention.encoder_for(usable, snapshot.encoder)
        parts = zip(
            rows, state.encoders.packed(identity, usable), files_to_keep(usable), strict=True
        )
        entries = [
            (Entry.of(item, digest(item), vector, own_id, time, file), label)
            for (item, label, own_id, time), vector, file in parts
        ]

        def step(edit: Edit) -> None:
            state.encoders.record(edit.tx, identity)
            added, replaced = add(edit, entries)
            skipped = len(given) - len(rows)
            edit.counts = {"checks": added, "replaced": replaced, "skipped": skipped}
            remarks = {
                "given another label": replaced,
                "repeated or held already": len(rows) - added - replaced,
                "skipped for a blank text or label": skipped,
            }
            said = ", ".join(f"{count:,} {remark}" for remark, count in remarks.items() if count)
            edit.summary = (
                f"Added {counted(added, 'check')}." + (said and f" Rows: {said}.") + _unusable(edit)
            )

        return change(state, "checks", step)

    def select(self, *, search: str = "", limit: int | None = None, offset: int = 0) -> list[Check]:
        """Those that contain `search`, oldest first."""
        with self._state().store.read() as tx:
            return checks.select(tx, search, limit, offset)

    def remove(self, items: Iterable[Any], *, erase: bool = False) -> Change:
        """Remove checks, named by item or number. `erase` is as in `Model.forget`."""
        if not (references := checking.as_references(_numbered(items), "check")):
            raise InputError("say which checks to remove")
        return forget(self._state(), None, {"checks": references}, [], erase=erase)

    def evaluate(self) -> Evaluation:
        """Score the model on the checks that no example repeats. A row is a check's number."""
        return evaluate.on_checks(self._state())

    def export(self, target: str | os.PathLike[str], *, none: str | None = None) -> int:
        """Write a table of them, with labels and ids. Returns the number of rows."""
        return export.export_checks(self._state(), target, none)


def add(edit: Edit, rows: checks.Rows) -> tuple[int, int]:
    """Returns how many checks were added, and how many got another label."""
    held = [*checks.labels(edit.tx), *classes.labels(edit.tx).values()]
    given = [label for _, own in rows for label in own]
    check_one_type([*held, *given])
    spellings = {folded(label): label for label in [*reversed(given), *held]}
    spelled = [(entry, [spellings[folded(label)] for label in own]) for entry, own in rows]
    counts = checks.add(edit.tx, edit.number, spelled)
    _check_room(checks.count(edit.tx))
    return counts


def _numbered(items: Iterable[Any]) -> Iterable[Any]:
    if isinstance(items, Checks | list | tuple):
        return [one.number if isinstance(one, Check) else one for one in items]
    return items


def _check_room(count: int) -> None:
    if count > MOST_CHECKS:
        raise InputError(
            f"{count:,} checks are more than the limit of {MOST_CHECKS:,}; take a sample"
        )


def _unusable(edit: Edit) -> str:
    """What a user would not expect of the checks that the model now holds."""
    known, usable = set(map(folded, edit.before.classes)), checks.unlearned(edit.tx).values()
    lacking = sorted({label for _, own in usable for label in own if folded(label) not in known})
    said = ""
    if repeats := checks.count(edit.tx) - len(usable):
        said += f" Left out of the measurement, as examples repeat them: {repeats:,}."
    if lacking and known:
        more = f" and {len(lacking) - 3:,} more" if len(lacking) > 3 else ""
        said += f" Counted as no class until learned: {', '.join(map(repr, lacking[:3]))}{more}."
    return said
