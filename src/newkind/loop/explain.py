"""Show the words and the examples behind a prediction."""

import re

import numpy as np

from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.items import Item, texts_among
from newkind.items.cleaning import tidied
from newkind.loop.encoding import check_kind
from newkind.loop.state import State
from newkind.results import Example, Explanation
from newkind.store import examples

MOST_PARTS = 40
CHARACTERS_TO_SPEND = 100_000  # each part costs one more reading of the text
SIMILAR_EXAMPLES = 3
RIVALS_READ = 4000  # examples of other classes, among which the closest are sought


def explain(state: State, item: Item) -> Explanation:
    if not (item := tidied(item)):
        raise InputError("a blank text is always unknown")
    snapshot = state.snapshot()
    if snapshot.encoder is None or snapshot.classifier is None:
        raise InputError("the model has no class yet, so every item is unknown")
    check_kind([item], snapshot.encoder)
    text = item if isinstance(item, str) else ""
    spans = _parts(text) if text else []
    variants = [item, *(text[:start] + text[end:] for start, end in spans)]
    vectors = state.encoders.get(snapshot.encoder).encode(variants)
    encoded = Encoded(vectors, texts_among(variants) or None)
    scores = snapshot.scores(encoded)
    best = scores[0].argmax()
    losses = (scores[0, best] - scores[1:, best]).tolist()

    return Explanation(
        snapshot.predictions(scores[:1])[0],
        snapshot.threshold,
        _similar(state, encoded[:1]),
        [(text[start:end], loss) for (start, end), loss in zip(spans, losses, strict=True)],
        None if snapshot.cuts is None else min(float(snapshot.cuts[best]), 1),
    )


def _similar(state: State, item: Encoded) -> list[tuple[Example, float]]:
    """The closest examples of the item's best class, then of others, with their cosines."""
    with state.reading() as (tx, snapshot):
        training, [scores] = state.training_set(tx), snapshot.scores(item)
        if not len(training) or not len(scores):
            return []
        own = np.flatnonzero(training.class_indices == scores.argmax())
        others = np.setdiff1d(training.likeliest(scores, len(own) + RIVALS_READ), own)
        similar: dict[int, float] = {}
        for rows in filter(len, (own, others)):
            cosines = training.items[rows].vectors @ item.vectors[0]
            closest = np.argsort(-cosines)[:SIMILAR_EXAMPLES]
            numbers = training.numbers[rows[closest]].tolist()
            similar |= dict(zip(numbers, cosines[closest].tolist(), strict=True))
        found = {example.number: example for example in examples.select(tx, numbers=list(similar))}
    return [(found[number], cosine) for number, cosine in similar.items()]


def _parts(text: str) -> list[tuple[int, int]]:
    """Where the words are; in a long text, runs of words. Without spaces, pairs of characters."""
    spans = [word.span() for word in re.finditer(r"[\u0e00-\u0eff\u3000-\u9fff]{1,2}|\S+", text)]
    count = min(len(spans), MOST_PARTS, max(CHARACTERS_TO_SPEND // len(text), 2))
    return [(int(run[0, 0]), int(run[-1, 1])) for run in np.array_split(spans, count)]
