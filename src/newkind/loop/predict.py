"""Predict, and prepare what was predicted for the pool."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from newkind import progress
from newkind.encoders import Identity
from newkind.items import Id, Item, checking, is_blank
from newkind.items.cleaning import digest
from newkind.loop.encoding import check_kind, files_to_keep
from newkind.loop.snapshot import Snapshot
from newkind.results import Prediction
from newkind.store import pool
from newkind.store.entries import Entry, packed


@dataclass
class Predicted:
    """Predictions, with all that `Pool.add` needs to keep their items."""

    predictions: list[Prediction]
    revision: str | None = None
    """Of the model that predicted."""
    rows: dict[int, pool.Row] = field(default_factory=dict, repr=False)
    """Each item that is not blank, by its place."""
    encoder: Identity | None = field(default=None, repr=False)

    @property
    def nbytes(self) -> int:
        entries = [row.entry for row in self.rows.values()]
        return sum(len(part) for one in entries for part in one if isinstance(part, str | bytes))


def for_the_pool(
    snapshot: Snapshot,
    items: Iterable[Any],
    ids: Iterable[object] | None,
    times: Iterable[Any] | None,
) -> Predicted:
    checked = checking.as_items(items)
    details = checking.as_ids(ids, len(checked)), checking.as_times(times, len(checked))
    return predict(snapshot, checked, list(zip(*details, strict=True)))


def predict(
    snapshot: Snapshot,
    items: Sequence[Item],
    details: Sequence[tuple[Id | None, float]] | None = None,
) -> Predicted:
    """`details`, each item's id and time, asks for the pool's rows as well."""
    check_kind(items, snapshot.encoder)
    result = Predicted([Prediction(None, None, 0.0, 0.0)] * len(items), snapshot.revision)
    filled = [place for place, item in enumerate(items) if not is_blank(item)]
    if not filled or not (snapshot.classifier or details):
        return result

    wanted = [items[place] for place in filled]
    result.encoder = snapshot.retention.encoder_for(wanted, snapshot.encoder)
    with progress.task("Predicting", len(filled)) as advance:
        for block, encoded in snapshot.retention.encoders.blocks(result.encoder, wanted):
            places = filled[block]
            for place, one in zip(
                places, snapshot.predictions(snapshot.scores(encoded)), strict=True
            ):
                result.predictions[place] = one
            if details:
                parts = zip(
                    places,
                    packed(wanted[block], encoded),
                    files_to_keep(wanted[block]),
                    strict=True,
                )
                for place, made, file in parts:
                    entry = Entry.of(
                        items[place], digest(items[place]), made, *details[place], file
                    )
                    result.rows[place] = _row(entry, result.predictions[place], snapshot)
            advance(len(places))
    return result


def _row(entry: Entry, one: Prediction, snapshot: Snapshot) -> pool.Row:
    answers = dict.fromkeys(one.labels, one.confidence)
    if len(answers) > 1:
        answers = {label: chance for label, chance in one.ranking if label in answers}
    return pool.Row(entry, answers, one.best, one.confidence, snapshot.revision)
