"""Show the words and the examples behind a prediction."""

import re

import numpy as np

from newkind.encoders.encoded import Encoded
from newkind.errors import InputError
from newkind.items import Item, is_blank
from newkind.items.cleaning import tidy
from newkind.items.pictures import Picture
from newkind.items.reader import Reader, Reading
from newkind.loop.encoding import check_kind
from newkind.loop.state import State
from newkind.results import Example, Explanation, FieldEffect
from newkind.store import examples

MOST_PARTS = 40
CHARACTERS_TO_SPEND = 100_000  # each part costs one more reading of the text
SIMILAR_EXAMPLES = 3
RIVALS_READ = 4000  # examples of other classes, among which the closest are sought


def explain(state: State, item: Item) -> Explanation:
    if is_blank(item):
        raise InputError("a blank text is always unknown")
    snapshot = state.snapshot()
    if snapshot.encoder is None or snapshot.classifier is None:
        raise InputError("the model has no class yet, so every item is unknown")
    check_kind([item], snapshot.encoder)
    read = (snapshot.encoder.reader or Reader())(item)
    texts = {} if isinstance(read, Picture) else {"": read} if isinstance(read, str) else read

    def without(name: str, start: int, end: int) -> Reading:
        rest = tidy(texts[name][:start] + texts[name][end:])
        if isinstance(read, str):
            return rest
        return {n: text for n, text in (texts | {name: rest}).items() if text} or ""

    words = [(name, *span) for name, text in texts.items() for span in _parts(text)]
    fields = [(name, 0, len(text)) for name, text in texts.items() if isinstance(read, dict)]
    variants = [read, *(without(*part) for part in words + fields)]
    encoded = Encoded.of(variants, state.encoders.get(snapshot.encoder).encode)
    scores = snapshot.scores(encoded)
    best = scores[0].argmax()
    losses = (scores[0, best] - scores[1:, best]).tolist()
    parts = [
        (name, texts[name][start:end], loss)
        for (name, start, end), loss in zip(words, losses, strict=False)
    ]
    predictions = snapshot.predictions(scores)
    label, sure = snapshot.classes[best], predictions[0].confidence

    return Explanation(
        predictions[0],
        snapshot.threshold,
        _similar(state, encoded[:1]),
        [(text, loss) for _, text, loss in parts],
        None if snapshot.cuts is None else min(float(snapshot.cuts[best]), 1),
        None if isinstance(read, Picture) else read,
        [
            FieldEffect(
                name,
                loss,
                sure - dict(one.ranking)[label],
                [(text, lost) for own, text, lost in parts if own == name],
            )
            for (name, *_), loss, one in zip(
                fields, losses[len(words) :], predictions[1 + len(words) :], strict=True
            )
        ],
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
    return [(found[number], cosine) for number, cosine in similar.items() if number in found]


def _parts(text: str) -> list[tuple[int, int]]:
    """Where the words are; in a long text, runs of words. Without spaces, pairs of characters."""
    spans = [word.span() for word in re.finditer(r"[\u0e00-\u0eff\u3000-\u9fff]{1,2}|\S+", text)]
    count = min(len(spans), MOST_PARTS, max(CHARACTERS_TO_SPEND // len(text), 2))
    return [(int(run[0, 0]), int(run[-1, 1])) for run in np.array_split(spans, count)]
