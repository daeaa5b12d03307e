"""Keeps a model's file, encoder and classifier in step, and makes each change one transaction."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from statistics import fmean

import numpy as np

from newkind import encoders, progress
from newkind.encoders import Identity
from newkind.encoders.encoded import Encoded
from newkind.items.checking import Label
from newkind.loop.encoding import Encoding, check_device
from newkind.loop.names import encode_names
from newkind.loop.retention import Mode
from newkind.loop.snapshot import Snapshot
from newkind.methods import Classifier, TrainingSet
from newkind.results import Change
from newkind.store import arrays, classes, examples, history, pool, settings
from newkind.store.columns import moment
from newkind.store.database import DamageError, Database

log = logging.getLogger("newkind")


@dataclass
class Edit:
    """A change in the making. Whoever makes it fills in the summary."""

    db: Connection
    number: int
    before: Snapshot
    summary: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    final: bool = False
    """Set it to end all undo up to and including this change."""
    scrub: bool = False
    """Set it to rewrite the file afterwards, so that nothing deleted stays in its gaps."""
    afresh: bool = False
    """Set it when nothing of the last fit may be reused."""
    result: Change = field(init=False)


class Core:
    def __init__(
        self,
        path: Path | None,
        encoder: encoders.Choice | None,
        mode: Mode,
        *,
        device: str | None,
        create: bool,
    ) -> None:
        # Loaded before the file is touched, so that a bad choice leaves no file behind.
        check_device(device)
        chosen = None if encoder is None else encoders.load(encoder, device=device).identity
        self.database = Database(path, create=create)
        self.mode = mode.fixed_in(self.database)
        self.encoding = Encoding(encoder, path, self.mode, device)
        self.keeper = self.mode.keeper(device, self.encoding.loader)
        self._snapshot: Snapshot | None = None

        if chosen and not self.now().encoder:
            with self.database.write() as db:
                if not settings.encoder(db, state=False):  # another process may have been quicker
                    settings.set_encoder(db, chosen)
        if stored := self.now().encoder if chosen else None:
            self.encoding.encoder(stored)

    def now(self) -> Snapshot:
        """The latest state, whichever process wrote it."""
        with self.database.read() as db:
            return self.snapshot(db)

    def snapshot(self, db: Connection) -> Snapshot:
        revision, snapshot = settings.get(db, "revision"), self._snapshot
        if snapshot is None or snapshot.revision != revision:
            try:
                snapshot = _describe(db, self.keeper.load(db) if classes.labels(db) else None)
            except (KeyError, TypeError) as error:
                raise DamageError from error
            self._snapshot = snapshot
        return snapshot

    @contextmanager
    def change(self, action: str) -> Iterator[Edit]:
        """Edit the file inside this, and all that follows from the edit is learned and recorded."""
        with self.database.write() as db:
            before = self.snapshot(db)
            edit = Edit(db, history.begin(db, action), before)
            untouched = db.total_changes
            yield edit
            changed = db.total_changes > untouched or edit.final
            after = before
            if changed:
                if let_go := self.keeper.settle(db, edit.number):
                    edit.counts["let_go"] = let_go
                    edit.summary += f" Let {let_go:,} go, to keep within the memory."
                classes.remove_all_but(db, edit.number, self.keeper.sizes(db))
                after = self.relearn(db, before, afresh=edit.afresh)
            was, now = compare(before, after) if changed else (None, None)
            number = edit.number if changed else None
            state = "undoable" if changed and not edit.final and self.keeper.undo_depth else "final"
            edit.result = Change(
                number, moment(time.time()), action, edit.summary, edit.counts, was, now, state
            )
            # Where no example may be kept, nor may the traces of a pooled item that became one.
            scrub = edit.scrub or (not self.keeper.undo_depth and pool.lost_any(db, edit.number))
            if changed:
                history.finish(db, edit.result, depth=self.keeper.undo_depth)
            else:
                db.rollback()
        self._snapshot = after
        if scrub:
            self.database.scrub()

    def relearn(self, db: Connection, before: Snapshot, *, afresh: bool = False) -> Snapshot:
        classifier = None
        if classes.labels(db):
            with progress.task("Learning"):
                classifier = self.keeper.fit(
                    db, lambda: self.training(db), None if afresh else before.classifier
                )
        else:
            arrays.save(db, "learned", {})
        settings.revise(db)
        return _describe(db, classifier)

    def training(self, db: Connection) -> TrainingSet:
        """Its items can be read only until the transaction ends."""
        labels, identity = classes.labels(db), settings.encoder(db, state=False)
        columns = {number: column for column, number in enumerate(labels)}
        numbers, places, digests = examples.shuffled(db, columns)
        return TrainingSet(
            examples.Stored(db, numbers),
            numbers,
            places,
            np.array(list(labels), np.int64),
            lambda: self._names(list(labels.values()), identity),
            digests,
        )

    def _names(self, labels: Sequence[Label], identity: Identity | None) -> Encoded | None:
        if identity is None or identity.kind != "text":
            return None
        return encode_names(labels, self.encoding.encoder(identity))


def compare(before: Snapshot, after: Snapshot) -> tuple[float, float] | tuple[None, None]:
    """Estimated accuracy before and after, on the same examples."""
    was, now = before.right_answers(), after.right_answers()
    shared = was.keys() & now.keys()
    if not shared:
        return None, None
    return fmean(was[number] for number in shared), fmean(now[number] for number in shared)


def _describe(db: Connection, classifier: Classifier | None) -> Snapshot:
    labels = classes.labels(db)
    if list(labels) != (classifier.classes.tolist() if classifier else []):
        raise DamageError
    return Snapshot(
        settings.get(db, "revision"),
        settings.encoder(db),
        labels,
        settings.reject_share(db),
        classifier,
    )
