"""How every change is made: edit, fit, commit."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from newkind import progress
from newkind.arrays import to_arrays
from newkind.items.labels import Label, folded
from newkind.loop.calibration import Traffic, calibrate
from newkind.loop.effect import Accuracies, measure
from newkind.loop.labels import check_one_type
from newkind.loop.redact import redact
from newkind.loop.retention import Delta, Fit, Problem
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.results import Change, Effect
from newkind.store import (
    Transaction,
    arrays,
    checkpoint,
    classes,
    examples,
    history,
    proposals,
    settings,
)


@dataclass
class Edit:
    """What a step works with. It edits rows under the change's number, and fills in the summary."""

    tx: Transaction
    number: int
    before: Snapshot
    summary: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    delta: Delta = field(default_factory=Delta)
    undone: Change | None = None
    """Set by undo, which adds nothing to the history."""
    touched: set[str] = field(default_factory=set)
    """The tables, and the parts of arrays, that it changed."""
    final: bool = False
    """Set it to end all undo."""
    erases: bool = False
    """Set it as well, to wipe from the file all that was ever removed."""

    def learn(self, rows: examples.Rows) -> int:
        """Returns how many were new."""
        added = self.before.retention.add(self.tx, self.number, rows)
        self.delta.learned += rows if added else []
        if self.before.retention.multi_label:  # an example has a row for each of its labels
            return min(added, len({entry.digest for entry, _ in rows}))
        return added

    def move_classes(self, sources: Collection[int], target: int | None) -> int:
        """Merge them into `target` or, for None, forget them. Returns how many examples."""
        self.delta.moved |= dict.fromkeys(sources, target)
        return self.before.retention.move(self.tx, self.number, sources, target)

    def alive_classes(self) -> set[int]:
        """Those that still have something to be known by."""
        known = [*self.before.retention.sizes(self.tx), *classes.descriptions(self.tx)]
        alive = self.delta.classes_after(known)
        return {number for number in classes.labels(self.tx) if number in alive}

    def ensure_classes(self, labels: Iterable[Label]) -> dict[str, int]:
        """Make those that are missing, each in its first spelling. Numbers by folded label."""
        existing, wanted = classes.labels(self.tx), list(labels)
        check_one_type([*existing.values(), *wanted])
        numbers = {folded(label): number for number, label in existing.items()}
        for label in wanted:
            if folded(label) not in numbers:
                numbers[folded(label)] = classes.add(self.tx, self.number, label)
        return numbers


Step = Callable[[Edit], None]


@dataclass(frozen=True)
class _Draft:
    """An edit, with all that was read around it. Its transaction has ended."""

    edit: Edit
    problem: Problem
    traffic: Traffic
    afresh: bool


def change(state: State, action: str, step: Step, *, afresh: bool = False) -> Change:
    """The step runs twice, so that the fit between holds no lock and the pool is never held up.

    If another process changes the model meanwhile, it all starts again from that state.
    `afresh` is for a step that changes the vectors.
    """
    with state.turn:
        while True:
            # 1. Edit a draft, only to read from it what there is to learn.
            with state.store.write(draft=True) as tx:
                before = state.snapshot(tx)
                traffic = Traffic.read(tx)
                edit = _edit(tx, before, step)
                if not (edit.touched or edit.delta or edit.final):
                    return _result(action, edit, None, (None, None), None)
                draft = _draft(state, edit, afresh=afresh)

            # 2. Fit, calibrate, and measure.
            try:
                fit, after = _fit(draft)
                accuracies, effect = measure(before, traffic, after, draft.traffic)
                if action == "learn":
                    effect = replace(effect, rejected=after.rejected)
            except Exception:
                if state.snapshot().revision == before.revision:
                    raise
                continue  # it read examples that were changing

            # 3. Edit again and commit, if that still comes to the same.
            with state.store.write() as tx:
                if settings.revision(tx) == before.revision:
                    edit = _edit(tx, before, step)
                    if edit.delta == draft.edit.delta:
                        _add_remarks(action, edit, fit, after)
                        result = _result(action, edit, edit.number, accuracies, effect)
                        result = _commit(edit, draft, fit, result)
                        revision = settings.revise(tx)
                        break
                    tx.discard()

        state.latest = replace(after, checkpoint=replace(after.checkpoint, revision=revision))
        # Where no example may be kept, nor may the traces of a pooled item that became one.
        if edit.erases or ("pool" in edit.touched and not before.retention.undo_depth):
            state.store.vacuum()
        return result


def _edit(tx: Transaction, before: Snapshot, step: Step) -> Edit:
    edit = Edit(tx, history.next_number(tx), before)
    step(edit)
    classes.remove(tx, edit.number, classes.labels(tx).keys() - edit.alive_classes())
    proposals.remove_orphans(tx, edit.number)
    edit.touched |= history.touched(tx, edit.number)
    return edit


def _draft(state: State, edit: Edit, *, afresh: bool) -> _Draft:
    tx, before = edit.tx, edit.before
    problem = Problem(
        checkpoint.load(tx, before.checkpoint.arrays["fit"]),
        state.training_set(tx, examples.added_by(tx, None if afresh else edit.number)),
        edit.delta,
        None if afresh else before.classifier,
        before.retention.inputs(tx, undoing=edit.undone is not None),
    )
    return _Draft(edit, problem, Traffic.read(tx), afresh)


def _fit(draft: _Draft) -> tuple[Fit, Snapshot]:
    edit, edited = draft.edit, draft.problem.checkpoint
    retention, fit = edit.before.retention, Fit(edit.before.classifier)
    if edit.delta or draft.afresh or edit.touched & {"examples", "classes", "weights", "outputs"}:
        with progress.task("Learning"):
            fit = retention.fit(draft.problem)
    if edit.undone:  # it has brought back all that cannot be worked out again
        parts = {part: named for part, named in fit.arrays.items() if part not in arrays.UNDOABLE}
    elif fit.classifier and edited.policy.calibrated:
        calibrated = calibrate(fit.classifier, edited, draft.traffic)
        parts = {**fit.arrays, "calibration": to_arrays(calibrated)}
    else:
        parts = {**fit.arrays, "calibration": {}}
    held = {part: parts.get(part, named) for part, named in edited.arrays.items()}
    return replace(fit, arrays=parts), Snapshot(
        replace(edited, arrays=held), retention, fit.classifier
    )


def _add_remarks(action: str, edit: Edit, fit: Fit, after: Snapshot) -> None:
    remarks = [after.promise] if action == "calibrate" else after.promise.shortfalls
    if fit.surplus:
        edit.counts["let_go"] = len(fit.surplus)
        edit.summary += f" Let {len(fit.surplus):,} go, to keep within the memory."
    edit.summary = " ".join([edit.summary, *map(str, remarks)]).strip()


def _result(
    action: str, edit: Edit, number: int | None, accuracies: Accuracies, effect: Effect | None
) -> Change:
    time, counts, state = datetime.now(UTC), edit.counts, "final"
    if edit.undone:
        time, action, counts, state = (
            edit.undone.time,
            edit.undone.action,
            edit.undone.counts,
            "undone",
        )
    elif number and edit.before.retention.undo_depth and not edit.final:
        state = "undoable"
    was, now = accuracies
    return Change(number, time, action, edit.summary, counts, was, now, state, effect)


def _commit(edit: Edit, draft: _Draft, fit: Fit, result: Change) -> Change:
    tx = edit.tx
    if fit.surplus:
        examples.let_go(tx, edit.number, fit.surplus)
    for part, named in fit.arrays.items():
        arrays.save(tx, part, named, edit.number, draft.problem.checkpoint.arrays.get(part))
    if edit.undone:
        return result
    history.add(tx, result)
    depth = edit.before.retention.undo_depth if result.state == "undoable" else 0
    notice = redact(tx, history.end_undo(tx, depth), former_names=edit.erases)
    return (
        replace(result, summary=f"{result.summary} {notice}") if edit.erases and notice else result
    )
