"""Choose the pooled items that are worth a person's label, and take the labels."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from newkind.errors import InputError, NotFoundError
from newkind.items.checking import as_labels
from newkind.items.labels import folded
from newkind.loop import checks
from newkind.loop.change import Edit, change
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.methods import NO_CLASS
from newkind.plurals import counted
from newkind.results import Change, Question
from newkind.store import examples, items, pool
from newkind.store.entries import Entry, encoded

CANDIDATES = 20_000  # the latest pooled items; so far back, the pool is a fair sample
RESERVED = 5  # one item in so many can only be drawn at random, so choosing cannot skew the checks
MOST_SKEW = 0.1  # the share of the reserved items that may have been learned
MOST_DISMISSED = 2000
CHOICES = 5


def choose_questions(state: State, count: int, share: float) -> list[Question]:
    from newkind.discovery.questions import choose  # scikit-learn is slow to import

    if not isinstance(count, Integral) or count < 0:
        raise InputError(f"the number of questions is a whole number, not {count!r}")
    if not 0 <= share <= 1:
        raise InputError(f"the share that becomes checks is between 0 and 1, not {share}")
    with state.reading() as (tx, snapshot):
        latest = pool.latest(tx, CANDIDATES)
        open_ = pool.entries(tx, latest).keys()
        training = state.training_set(tx)
        dismissed = training.items[
            np.flatnonzero(training.class_indices == NO_CLASS)[:MOST_DISMISSED]
        ]
        learned = latest.keys() - open_ - pool.checked(tx, latest)
    if share == 1:
        snapshot.retention.require_relearning("draw a fair sample from the pool")
    reserved = {number for number, entry in latest.items() if _is_reserved(entry, snapshot)}
    # Each text is asked once, as its latest copy.
    distinct = set({latest[number].digest: number for number in sorted(open_)}.values())

    # Where much of the pool has been learned, what is left of it is no longer typical.
    taken = reserved & learned
    untouched = max(taken) if len(taken) > MOST_SKEW * len(reserved) else 0
    drawable = sorted(reserved & distinct, key=lambda n: (n < untouched, latest[n].digest))
    others = sorted(distinct - reserved, key=lambda number: latest[number].digest)
    wanted = count if share == 1 else max(round(count * share), count - len(others) if share else 0)
    drawn = drawable[:wanted]

    chosen = []
    if others and (rest := count - len(drawn) if share < 1 else 0):
        candidates = encoded([latest[number] for number in others])
        rows = choose(
            candidates,
            snapshot.scores(candidates),
            snapshot.threshold,
            rest,
            dismissed,
            multi_label=snapshot.retention.multi_label,
        )
        chosen = [others[row] for row in rows.tolist()]
    # Spread evenly, so that whoever stops early has answered some of each kind.
    places = {n: (i + 0.5) / len(some) for some in (chosen, drawn) for i, n in enumerate(some)}
    if not (numbers := sorted(places, key=places.__getitem__)):
        return []

    predictions = snapshot.predictions(snapshot.scores(encoded([latest[n] for n in numbers])))
    with state.store.read() as tx:
        shown = {one.number: one for one in pool.select(tx, pool.Filter(numbers=numbers))}
    return [
        Question(
            n,
            shown[n].item,
            shown[n].id,
            one.best,
            one.confidence,
            n in reserved,
            [c for c, _ in one.top(max(CHOICES, len(one.labels)))],
            one.labels,
        )
        for n, one in zip(numbers, predictions, strict=True)
        if n in shown
    ]


def label(state: State, labels: Mapping[int, Any], *, learn: bool) -> Change:
    if not isinstance(labels, Mapping) or not all(isinstance(n, Integral) for n in labels):
        raise InputError("give a label for each pooled item's number, such as {17: 'refund'}")
    checked = as_labels(
        list(labels.values()), len(labels), several=state.snapshot().retention.multi_label
    )
    if not (
        given := {int(n): own for n, own in zip(labels, checked, strict=True) if own is not None}
    ):
        raise InputError("there is no label to take")

    def step(edit: Edit) -> None:
        entries = pool.entries(edit.tx, given, labelled_too=True)
        if not entries:
            raise NotFoundError(
                f"there is no pooled item {min(given)}; it may have been labelled already"
            )
        drawn = {
            n for n, entry in entries.items() if not learn and _is_reserved(entry, edit.before)
        }
        taught = {n: given[n] for n in entries if n not in drawn}
        numbers = edit.ensure_classes(one for own in taught.values() for one in own)
        rows = [
            (entries[n], number)
            for n, own in taught.items()
            for number in [numbers.get(folded(one)) for one in own] or [None]
        ]
        examples.withdraw(edit.tx, edit.number, rows)
        items.remove(edit.tx, "pool", edit.number, taught)
        added = edit.learn(rows)
        pool.remove_learned(edit.tx, edit.number)
        examples.inherit_ids(edit.tx, edit.number)
        checked = sum(checks.add(edit, [(entries[n], given[n]) for n in sorted(drawn)]))

        new, gone = len(numbers) - len(edit.before.labels), len(given) - len(entries)
        edit.counts = {"examples": added, "checks": checked, "new_classes": new, "skipped": gone}
        edit.summary = (
            f"Learned {counted(added, 'example')} and kept {counted(checked, 'check')}"
            + (f"; {counted(new, 'new class')}." if new else ".")
            + (f" Skipped, as no longer in the pool: {gone:,}." if gone else "")
        )

    return change(state, "label", step)


def _is_reserved(entry: Entry, snapshot: Snapshot) -> bool:
    """A pool that holds only unknown items is no fair sample, and so gives no checks."""
    return entry.digest % RESERVED == 0 and snapshot.retention.known_sample(CANDIDATES) > 0
