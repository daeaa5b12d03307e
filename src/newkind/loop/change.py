"""How every change is made: edit, fit, commit."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from statistics import fmean

from newkind import progress
from newkind.items.labels import Label, folded
from newkind.loop.labels import check_one_type
from newkind.loop.redact import redact
from newkind.loop.retention import Delta, Fit, Problem
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.results import Change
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
    """The tables that it changed."""
    afresh: bool = False
    """Set it when the vectors have changed. That ends all undo."""
    erases: bool = False
    """Set it to end all undo, and wipe from the file all that was ever removed."""

    def learn(self, rows: examples.Rows) -> int:
        """Returns how many were new."""
        added = self.before.retention.add(self.tx, self.number, rows)
        self.delta.learned += rows if added else []
        return added

    def move_classes(self, sources: Collection[int], target: int | None) -> int:
        """Merge them into `target` or, for None, forget them. Returns how many examples."""
        self.delta.moved |= dict.fromkeys(sources, target)
        return self.before.retention.move(self.tx, self.number, sources, target)

    def alive_classes(self) -> set[int]:
        """Those that still have something to be known by."""
        alive = self.delta.classes_after(self.before.retention.sizes(self.tx))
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


def change(state: State, action: str, step: Step) -> Change:
    """The step runs twice, so that the fit between holds no lock and the pool is never held up.

    If another process changes the model meanwhile, it all starts again from that state.
    """
    with state.turn:
        while True:
            # 1. Edit a draft, only to read from it what there is to learn.
            with state.store.write(draft=True) as tx:
                before = state.snapshot(tx)
                draft = _edit(tx, before, step)
                if not (draft.touched or draft.delta or draft.afresh or draft.erases):
                    return _result(action, draft, None, before)
                problem = _problem(state, draft)

            # 2. Fit.
            try:
                fit = _fit(problem, draft)
            except Exception:
                if state.snapshot().revision == before.revision:
                    raise
                continue  # it read examples that were changing

            # 3. Edit again and commit, if that still comes to the same.
            with state.store.write() as tx:
                if settings.revision(tx) == before.revision:
                    edit = _edit(tx, before, step)
                    if edit.delta == draft.delta:
                        result, after = _commit(action, edit, problem, fit)
                        break
                    tx.discard()
        state.latest = after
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


def _problem(state: State, draft: Edit) -> Problem:
    tx, before = draft.tx, draft.before
    return Problem(
        checkpoint.load(tx, before.checkpoint.arrays["fit"]),
        state.training_set(tx, examples.added_by(tx, None if draft.afresh else draft.number)),
        draft.delta,
        None if draft.afresh else before.classifier,
        before.retention.inputs(tx, undoing=draft.undone is not None),
    )


def _fit(problem: Problem, draft: Edit) -> Fit:
    if not (draft.delta or draft.afresh or draft.touched & {"examples", "classes", "arrays"}):
        return Fit(draft.before.classifier)
    with progress.task("Learning"):
        return draft.before.retention.fit(problem)


def _commit(action: str, edit: Edit, problem: Problem, fit: Fit) -> tuple[Change, Snapshot]:
    tx, before = edit.tx, edit.before
    if fit.surplus:
        examples.let_go(tx, edit.number, fit.surplus)
        edit.counts["let_go"] = len(fit.surplus)
        edit.summary += f" Let {len(fit.surplus):,} go, to keep within the memory."
    held = problem.checkpoint.arrays
    for part, named in fit.arrays.items():
        if not (edit.undone and part in arrays.UNDOABLE):
            arrays.save(tx, part, named, edit.number, held.get(part))
    stored = {part: fit.arrays.get(part, named) for part, named in held.items()}
    saved = replace(problem.checkpoint, revision=settings.revise(tx), arrays=stored)
    after = Snapshot(saved, before.retention, fit.classifier)

    result = _result(action, edit, edit.number, after)
    if not edit.undone:
        history.add(tx, result)
        depth = before.retention.undo_depth if result.state == "undoable" else 0
        notice = redact(tx, history.end_undo(tx, depth), former_names=edit.erases)
        if edit.erases and notice:
            result = replace(result, summary=f"{result.summary} {notice}")
    return result, after


def _result(action: str, edit: Edit, number: int | None, after: Snapshot) -> Change:
    was, now = _estimates(edit.before, after) if number else (None, None)
    if edit.undone:
        return replace(
            edit.undone,
            summary=edit.summary,
            accuracy_before=was,
            accuracy_after=now,
            state="undone",
        )
    undoable = number and after.retention.undo_depth and not (edit.afresh or edit.erases)
    state = "undoable" if undoable else "final"
    return Change(number, datetime.now(UTC), action, edit.summary, edit.counts, was, now, state)


def _estimates(before: Snapshot, after: Snapshot) -> tuple[float, float] | tuple[None, None]:
    """Accuracy before and after, on the examples that both hold out."""

    def marks(snapshot: Snapshot) -> dict[int, bool]:
        if snapshot.classifier is None:
            return {}
        held_out = snapshot.classifier.held_out
        right = held_out.scores.argmax(axis=1) == held_out.class_indices
        return dict(zip(held_out.numbers.tolist(), right.tolist(), strict=True))

    was, now = marks(before), marks(after)
    if not (shared := was.keys() & now.keys()):
        return None, None
    return fmean(was[number] for number in shared), fmean(now[number] for number in shared)
