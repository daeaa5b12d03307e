"""Predict, and prepare what was predicted for the pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from newkind import progress
from newkind.encoders import Identity
from newkind.items.checking import Id, Item, digest, tidied
from newkind.loop.core import Core
from newkind.loop.encoding import check_kind, files_to_keep
from newkind.loop.snapshot import Snapshot, nothing
from newkind.results import Prediction
from newkind.store.columns import Entry, pack


@dataclass
class Answers:
    """Predictions, with all that `Pool.add` needs to keep their items."""

    predictions: list[Prediction]
    entries: list[tuple[Entry, bool]] = field(default_factory=list, repr=False)
    """Each item that is not blank, and whether it is unknown."""
    encoder: Identity | None = field(default=None, repr=False)


def answer(
    core: Core,
    items: Sequence[Item],
    snapshot: Snapshot,
    details: Sequence[tuple[Id | None, float]] | None = None,
) -> Answers:
    """`details`, each item's id and time, asks for the pool's entries as well."""
    check_kind(items, snapshot.encoder)
    plain = [tidied(item) for item in items]
    answers = Answers([nothing()] * len(plain))
    filled = [row for row, item in enumerate(plain) if item]
    if not filled or not (snapshot.classifier or details):
        return answers

    asked = [plain[row] for row in filled]
    answers.encoder = core.encoding.identity_for(asked, snapshot.encoder)
    with progress.task("Predicting", len(filled)) as advance:
        for block, encoded in core.encoding.blocks(answers.encoder, asked):
            rows = filled[block]
            for row, prediction in zip(rows, snapshot.judge(snapshot.scores(encoded)), strict=True):
                answers.predictions[row] = prediction
            if details:
                parts = zip(rows, pack(encoded.vectors), files_to_keep(asked[block]), strict=True)
                for row, vector, file in parts:
                    entry = Entry.of(items[row], digest(plain[row]), vector, *details[row], file)
                    answers.entries.append((entry, answers.predictions[row].label is None))
            advance(len(rows))
    return answers
