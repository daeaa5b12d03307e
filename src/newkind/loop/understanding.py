"""Show why a model answers as it does, and how well."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from newkind import progress
from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.evaluation.metrics import Evaluation, Outcome, evaluate
from newkind.items.checking import EMPTY, Item, Label, folded, texts_among, tidied
from newkind.items.pictures import Picture, caption
from newkind.loop.answering import answer
from newkind.loop.core import Core
from newkind.loop.encoding import check_kind
from newkind.loop.showing import thumbnail, thumbnail_of
from newkind.methods import NO_CLASS, Refitting
from newkind.results import Example, Explanation
from newkind.store import examples

MOST_PARTS = 40
CHARACTERS_TO_SPEND = 100_000  # each part costs one more reading of the text
SIMILAR_EXAMPLES = 3
RIVALS_READ = 4000  # examples of other classes, among which the closest are sought


def explain(core: Core, item: Item) -> Explanation:
    if not (item := tidied(item)):
        raise InputError("a blank text is always unknown")
    snapshot = core.now()
    if snapshot.encoder is None or snapshot.classifier is None:
        raise InputError("the model has no class yet, so every item is unknown")
    check_kind([item], snapshot.encoder)
    text = item if isinstance(item, str) else ""
    spans = _parts(text) if text else []
    variants = [item, *(text[:start] + text[end:] for start, end in spans)]
    vectors = core.encoding.encoder(snapshot.encoder).encode(variants)
    encoded = Encoded(vectors, texts_among(variants) or None)
    scores = snapshot.scores(encoded)
    best = scores[0].argmax()
    losses = (scores[0, best] - scores[1:, best]).tolist()

    return Explanation(
        snapshot.judge(scores[:1])[0],
        snapshot.threshold,
        _similar(core, encoded[:1]),
        [(text[start:end], loss) for (start, end), loss in zip(spans, losses, strict=True)],
    )


def _similar(core: Core, item: Encoded) -> list[tuple[Example, float]]:
    """The closest examples of the item's best class, then of others, with their cosines."""
    with core.database.read() as db:
        training, [scores] = core.training(db), core.snapshot(db).scores(item)
        if not len(training) or not len(scores):
            return []
        own = np.flatnonzero(training.class_indices == scores.argmax())
        others = np.setdiff1d(training.likeliest(scores, len(own) + RIVALS_READ), own)
        similar: dict[int, float] = {}
        for rows in filter(len, (own, others)):
            cosines = training.items[rows].vectors @ item.vectors[0]
            closest = np.argsort(-cosines)[:SIMILAR_EXAMPLES]
            similar |= dict(
                zip(
                    training.numbers[rows[closest]].tolist(), cosines[closest].tolist(), strict=True
                )
            )
        found = {example.number: example for example in examples.select(db, numbers=list(similar))}
    return [(found[number], cosine) for number, cosine in similar.items()]


def test(core: Core, items: Sequence[Item], labels: Sequence[Label | None]) -> Evaluation:
    snapshot = core.now()
    rows = [row for row, label in enumerate(labels) if label != EMPTY]
    if not rows:
        raise InputError("nothing to evaluate: there is no row with a label")
    core.encoding.check_language(items, snapshot.encoder)
    known = {folded(label): label for label in snapshot.classes}
    truths = {label: known.get(folded(label)) for label in set(labels) if label is not None}
    predictions = answer(core, [items[row] for row in rows], snapshot).predictions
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


def estimate(core: Core) -> Evaluation:
    """Answer each example as if it had not been learned."""
    core.keeper.need_examples("estimate without items to test on")
    with core.database.read() as db:
        snapshot = core.snapshot(db)
        if snapshot.classifier is None:
            raise InputError("nothing to evaluate: the model has no class yet")
        training, captions = core.training(db), examples.captions(db)
        training = replace(training, items=training.items[:])
    with progress.task("Estimating"):
        held_out = cast("type[Refitting]", core.mode.learner).hold_out_all(training)
    holds_pictures = snapshot.encoder is not None and snapshot.encoder.kind == "picture"
    sizes, texts = training.sizes, [captions[number] for number in held_out.numbers.tolist()]
    outcomes = [
        Outcome(
            number,
            text,
            None if column == NO_CLASS else snapshot.classes[column],
            prediction,
            partial(thumbnail, core, "examples", number) if holds_pictures else None,
        )
        for number, text, column, prediction in zip(
            held_out.numbers.tolist(),
            texts,
            held_out.class_indices.tolist(),
            snapshot.judge(held_out.scores),
            strict=True,
        )
        if column == NO_CLASS or sizes[column] > 1  # a lone example has nothing to be known by
    ]
    if not outcomes:
        raise InputError("nothing to estimate from: no class has two examples")
    outcomes.sort(key=lambda outcome: outcome.row)
    return evaluate(
        outcomes, snapshot.threshold, estimated=True, skipped=len(texts) - len(outcomes)
    )


def _parts(text: str) -> list[tuple[int, int]]:
    """Where the words are; in a long text, runs of words. Without spaces, pairs of characters."""
    spans = [word.span() for word in re.finditer(r"[\u0e00-\u0eff\u3000-\u9fff]{1,2}|\S+", text)]
    count = min(len(spans), MOST_PARTS, max(CHARACTERS_TO_SPEND // len(text), 2))
    return [(int(run[0, 0]), int(run[-1, 1])) for run in np.array_split(spans, count)]
