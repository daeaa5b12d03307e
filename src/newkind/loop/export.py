"""Hand out what a model holds: its items as a file, and a picture as a thumbnail."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from newkind import formats
from newkind.errors import InputError, Message, NotFoundError, Option
from newkind.items import for_json
from newkind.items.labels import Label, folded
from newkind.items.pictures import Picture
from newkind.loop.redact import redact
from newkind.loop.state import State
from newkind.plurals import counted
from newkind.results import Check, Example, PooledItem, Question
from newkind.store import checks, examples, history, items, pool, proposals, settings

log = logging.getLogger("newkind")

Target = str | os.PathLike[str]


def export_examples(state: State, target: Target, none: str | None) -> int:
    with state.store.read() as tx:
        retention = state.retention(tx)
        retention.require_examples("export the examples")
        rows, learned = examples.select(tx), sum(retention.sizes(tx).values())
        numbers = [row.number for row in rows if not isinstance(row.item, str | dict)]
        held = items.held(tx, "examples", numbers).values()
    labels = [row.labels if retention.multi_label else row.label for row in rows]
    if pictures := [item for item in held if isinstance(item, Picture)]:
        notes = formats.write_pictures(target, pictures, labels, none=none)
    else:
        notes = formats.write_examples(target, [row.item for row in rows], labels, none=none)
    if none is None and (unclassed := sum(not row.labels for row in rows)):
        marked = f"The label {formats.none_label(target)} marks {counted(unclassed, 'example')}"
        notes.append(Message(f"{marked} of no class; ", Option("none"), " sets another."))
    if learned > len(rows) and not retention.multi_label:
        notes.append(f"The model keeps only {len(rows):,} of the {learned:,} that it learned.")
    for note in notes:
        log.info("%s", note)
    return len(rows)


def export_model(state: State, target: Path) -> int:
    """A copy for others: it has no undo, and so nothing that was forgotten."""
    copy = state.store.copy()
    with copy.write() as tx:
        redact(tx, history.end_undo(tx, 0), former_names=True)
        count = sum(examples.sizes(tx).values())
    copy.vacuum()
    copy.back_up(target)
    return count


def export_pool(state: State, target: Target) -> int:
    with state.store.read() as tx:
        found = proposals.select(tx, members=0)
        names: dict[int | None, Label] = {proposal.id: proposal.name for proposal in found}
        pooled, several = pool.select(tx), state.retention(tx).multi_label
    columns = [
        "id",
        "time",
        "unknown",
        "proposal",
        "proposal_name",
        "predicted",
        "best",
        "confidence",
        "revision",
    ]
    rows = [
        (
            one.item,
            one.id,
            _time(one),
            one.unknown,
            one.proposal,
            names.get(one.proposal),
            one.labels if several else one.label,
            one.best,
            one.confidence and round(one.confidence, 4),
            one.revision,
        )
        for one in pooled
    ]
    return _write(state, target, columns, rows)


def export_checks(state: State, target: Target, none: str | None) -> int:
    with state.store.read() as tx:
        held = checks.select(tx)
    cells = _label_cells(state, held, none)
    rows = [(one.item, cell, one.id, _time(one)) for one, cell in zip(held, cells, strict=True)]
    return _write(state, target, ["label", "id", "time"], rows)


def export_questions(state: State, target: Target, questions: Sequence[Question]) -> int:
    rows = [(q.item, None, q.best, round(q.confidence, 4), q.id, q.number) for q in questions]
    return _write(state, target, ["label", "best", "confidence", "id", "number"], rows)


def _write(
    state: State, target: Target, columns: list[str], rows: Sequence[tuple[Any, ...]]
) -> int:
    """Each row starts with its item, which takes a column or one for each field."""
    with state.store.read() as tx:
        encoder = settings.encoder(tx, state=False)
    plain = "image" if encoder and encoder.kind == "picture" else "text"
    given = [for_json(row[0]) for row in rows]
    headings, table = formats.spread(given, columns, [row[1:] for row in rows], plain)
    with formats.write_table(target, headings) as writer:
        writer.write(table)
    for note in writer.notes:
        log.info("%s", note)
    return len(rows)


def _label_cells(state: State, rows: Sequence[Example | Check], none: str | None) -> list[Any]:
    if state.snapshot().retention.multi_label:
        return [row.labels for row in rows]
    marker = formats.NONE_LABEL if none is None else none
    if folded(marker) in {folded(label) for row in rows for label in row.labels}:
        raise InputError(f"{marker!r} is a class; pass ", Option("none"), " with another label")
    return [marker if row.label is None else row.label for row in rows]


def _time(row: PooledItem | Check) -> str:
    return row.time.isoformat(timespec="seconds")


def thumbnail(state: State, place: items.Place, number: int) -> bytes:
    with state.store.read() as tx:
        picture = items.held(tx, place, [number]).get(number)
    if not isinstance(picture, Picture):
        raise NotFoundError(f"there is no picture number {number} in the {place}")
    return thumbnail_of(picture)


def thumbnail_of(picture: Picture) -> bytes:
    from newkind.items.pictures.copies import THUMBNAIL_SIDE, reduced

    return reduced(picture.image(THUMBNAIL_SIDE), THUMBNAIL_SIDE)
