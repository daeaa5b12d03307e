"""Predict, and prepare what was predicted for the pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from newkind import progress
from newkind.arrays import blocks
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.loop.core import Core
from newkind.loop.snapshot import Snapshot, nothing
from newkind.results import Prediction
from newkind.store.columns import Entry, pack
from newkind.values import Id, digest, tidy

ITEMS_A_BLOCK = 16_384


@dataclass
class Answers:
    """Predictions, with all that `Pool.add` needs to keep their items."""

    predictions: list[Prediction]
    entries: list[tuple[Entry, bool]] = field(default_factory=list, repr=False)
    """Each item that is not blank, and whether it is unknown."""
    encoder: Identity | None = field(default=None, repr=False)


def answer(
    core: Core,
    items: Sequence[str],
    snapshot: Snapshot,
    details: Sequence[tuple[Id | None, float]] | None = None,
) -> Answers:
    """`details`, each item's id and time, asks for the pool's entries as well."""
    texts = [tidy(item) for item in items]
    answers = Answers([nothing()] * len(texts))
    filled = [row for row, text in enumerate(texts) if text]
    if not filled or not (snapshot.classifier or details):
        return answers

    answers.encoder = core.encoder_for(texts, snapshot)
    encoder = core.encoder(answers.encoder)
    with progress.task("Predicting", len(filled)) as advance:
        for block in blocks(len(filled), ITEMS_A_BLOCK):
            rows = filled[block]
            some = [texts[row] for row in rows]
            encoded = Encoded(encoder.encode(some), some)
            for row, prediction in zip(rows, snapshot.judge(snapshot.scores(encoded)), strict=True):
                answers.predictions[row] = prediction
            if details:
                for row, vector in zip(rows, pack(encoded.vectors), strict=True):
                    entry = Entry(items[row], digest(texts[row]), vector, *details[row])
                    answers.entries.append((entry, answers.predictions[row].label is None))
            advance(len(rows))
    return answers
