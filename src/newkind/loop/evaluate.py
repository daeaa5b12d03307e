"""Measure a model: on labelled items, or on its own examples."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from newkind import progress
from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation, Outcome, evaluate
from newkind.items import Item, caption
from newkind.items.labels import Labels, folded
from newkind.items.pictures import Picture
from newkind.loop.encoding import check_language
from newkind.loop.export import thumbnail, thumbnail_of
from newkind.loop.predict import predict
from newkind.loop.snapshot import Snapshot
from newkind.loop.state import State
from newkind.store import checks, examples
from newkind.store.entries import encoded


def on_items(state: State, items: Sequence[Item], labels: Sequence[Labels | None]) -> Evaluation:
    snapshot = state.snapshot()
    if not (rows := {row: own for row, own in enumerate(labels) if own is not None}):
        raise InputError("nothing to evaluate: there is no row with a label")
    check_language(items, snapshot.encoder)
    known, predictions = (
        _matcher(snapshot),
        predict(snapshot, [items[row] for row in rows]).predictions,
    )
    outcomes = [
        Outcome(
            row + 1,
            caption(items[row]),
            known(own),
            prediction,
            partial(thumbnail_of, item) if isinstance(item := items[row], Picture) else None,
        )
        for (row, own), prediction in zip(rows.items(), predictions, strict=True)
    ]
    return _evaluation(outcomes, snapshot, len(items))


def on_checks(state: State) -> Evaluation:
    with state.reading() as (tx, snapshot):
        rows, count = checks.unlearned(tx), checks.count(tx)
    if not rows:
        cause = "examples repeat all its checks" if count else "the model has no check"
        raise InputError(f"nothing to evaluate: {cause}")
    known, scores = (
        _matcher(snapshot),
        snapshot.scores(encoded([entry for entry, _ in rows.values()])),
    )
    outcomes = [
        Outcome(
            number,
            entry.item,
            known(own),
            prediction,
            partial(thumbnail, state, "checks", number) if entry.form else None,
        )
        for (number, (entry, own)), prediction in zip(
            rows.items(), snapshot.predictions(scores), strict=True
        )
    ]
    return _evaluation(outcomes, snapshot, count)


def estimate(state: State) -> Evaluation:
    """Predict each example as if it had not been learned."""
    with state.reading() as (tx, snapshot):
        training, captions = state.training_set(tx), examples.captions(tx)
        training = replace(training, items=training.items[:])
    if snapshot.classifier is None:
        raise InputError("nothing to evaluate: the model has no class yet")
    with progress.task("Estimating"):
        held_out = snapshot.retention.hold_out_all(snapshot.classifier, training)
    holds_pictures = snapshot.encoder is not None and snapshot.encoder.kind == "picture"
    lone, numbers = training.sizes == 1, held_out.numbers.tolist()
    rows = zip(numbers, held_out.truths, snapshot.predictions(held_out.scores), strict=True)
    outcomes = [
        Outcome(
            number,
            captions[number],
            [snapshot.classes[index] for index in np.flatnonzero(truths)],
            prediction,
            partial(thumbnail, state, "examples", number) if holds_pictures else None,
        )
        for number, truths, prediction in sorted(rows, key=lambda row: row[0])
        if not (truths & lone).any()  # a lone example has nothing to be known by
    ]
    if not outcomes:
        raise InputError("nothing to estimate from: no class has two examples")
    return _evaluation(outcomes, snapshot, len(numbers), estimated=True)


def _matcher(snapshot: Snapshot) -> Callable[[Labels], Labels]:
    """Gives labels in the model's spelling, without those that it lacks."""
    known = {folded(label): label for label in snapshot.classes}
    return lambda labels: [known[key] for key in map(folded, labels) if key in known]


def _evaluation(
    outcomes: list[Outcome], snapshot: Snapshot, rows: int, *, estimated: bool = False
) -> Evaluation:
    return evaluate(
        outcomes,
        snapshot.threshold,
        estimated=estimated,
        skipped=rows - len(outcomes),
        multi_label=snapshot.retention.multi_label,
    )
