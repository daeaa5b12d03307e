"""Take back the last change."""

from newkind.errors import InputError, OutdatedError
from newkind.loop.change import Edit, change
from newkind.loop.state import State
from newkind.results import Change
from newkind.store import (
    classes,
    history,
    items,
    pool,
    settings,
)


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
