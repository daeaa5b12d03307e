"""Measure a model: on labelled items, or on its own examples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from newkind import progress
from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation, Outcome, evaluate
from newkind.items import Item
from newkind.items.labels import EMPTY, Label, folded
from newkind.items.pictures import Picture, caption
from newkind.loop.encoding import check_language
from newkind.loop.export import thumbnail, thumbnail_of
from newkind.loop.predict import predict
from newkind.loop.state import State
from newkind.methods import NO_CLASS
from newkind.store import examples


def on_items(state: State, items: Sequence[Item], labels: Sequence[Label | None]) -> Evaluation:
    snapshot = state.snapshot()
    rows = [row for row, label in enumerate(labels) if label != EMPTY]
    if not rows:
        raise InputError("nothing to evaluate: there is no row with a label")
    check_language(items, snapshot.encoder)
    known = {folded(label): label for label in snapshot.classes}
    truths = {label: known.get(folded(label)) for label in set(labels) if label is not None}
    predictions = predict(snapshot, [items[row] for row in rows]).predictions
    outcomes = [
        Outcome(
            row + 1,
            caption(items[row]),
            None if (label := labels[row]) is None else truths[label],
            one,
            partial(thumbnail_of, item) if isinstance(item := items[row], Picture) else None,
        )
        for row, one in zip(rows, predictions, strict=True)
    ]
    return evaluate(outcomes, snapshot.threshold, estimated=False, skipped=len(items) - len(rows))


def estimate(state: State) -> Evaluation:
    """Predict each example as if it had not been learned."""
    with state.reading() as (tx, snapshot):
        training, captions = state.training_set(tx), examples.captions(tx)
        training = replace(training, items=training.items[:])
    if snapshot.classifier is None:
        raise InputError("nothing to evaluate: the model has no class yet")
    with progress.task("Estimating"):
        held_out = snapshot.retention.hold_out_all(training)
    holds_pictures = snapshot.encoder is not None and snapshot.encoder.kind == "picture"
    sizes, numbers = training.sizes, held_out.numbers.tolist()
    rows = zip(numbers, held_out.class_indices, snapshot.predictions(held_out.scores), strict=True)
    outcomes = [
        Outcome(
            number,
            captions[number],
            None if index == NO_CLASS else snapshot.classes[index],
            prediction,
            partial(thumbnail, state, "examples", number) if holds_pictures else None,
        )
        for number, index, prediction in sorted(rows, key=lambda row: row[0])
        if index == NO_CLASS or sizes[index] > 1  # a lone example has nothing to be known by
    ]
    if not outcomes:
        raise InputError("nothing to estimate from: no class has two examples")
    skipped = len(numbers) - len(outcomes)
    return evaluate(outcomes, snapshot.threshold, estimated=True, skipped=skipped)
