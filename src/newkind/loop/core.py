"""Keeps a model's file, encoder and classifier in step, and makes each change one transaction."""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sqlite3 import Connection
from statistics import fmean

import numpy as np

from newkind import encoders, methods, progress
from newkind.encoders import Encoder, Identity
from newkind.encoders.encoded import Encoded
from newkind.encoders.language import foreign_language
from newkind.errors import EncoderError, InputError
from newkind.loop.snapshot import Snapshot
from newkind.methods import Classifier, Lesson
from newkind.results import Change
from newkind.store import classes, examples, history, settings
from newkind.store.columns import moment
from newkind.store.database import DamageError, Database
from newkind.values import Label, spoken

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
    afresh: bool = False
    """Set it when nothing of the last fit may be reused."""
    result: Change = field(init=False)


class Core:
    def __init__(
        self,
        path: Path | None,
        encoder: encoders.Choice | None,
        method: str | None,
        *,
        create: bool,
    ) -> None:
        if method is not None and method not in methods.METHODS:
            raise InputError(
                f"there is no method {method}; choose from {', '.join(methods.METHODS)}"
            )
        self._choice = encoder
        # Loaded before the file is touched, so that a bad choice leaves no file behind.
        chosen = None if encoder is None else encoders.load(encoder).identity
        self.database = Database(path, create=create)
        self._encoder: tuple[Identity, Encoder] | None = None
        self._snapshot: Snapshot | None = None

        with self.database.read() as db:
            stored_method = settings.get(db, "method")
        if stored_method is None:
            with self.database.write() as db:
                stored_method = settings.get(db, "method") or method or methods.DEFAULT
                settings.put(db, "method", stored_method)
        if stored_method not in methods.METHODS or method not in (None, stored_method):
            raise InputError(
                f"{path} learns by the method {stored_method}, not {method or 'one here'}"
            )
        self.method: type[Classifier] = methods.METHODS[stored_method]

        if chosen and not self.now().encoder:
            with self.database.write() as db:
                self.keep_encoder(db, chosen)
        if stored := self.now().encoder if chosen else None:
            self.encoder(stored)

    def now(self) -> Snapshot:
        """The latest state, whichever process wrote it."""
        with self.database.read() as db:
            return self.snapshot(db)

    def snapshot(self, db: Connection) -> Snapshot:
        revision, snapshot = settings.get(db, "revision"), self._snapshot
        if snapshot is None or snapshot.revision != revision:
            arrays = settings.load_learned(db)
            try:
                snapshot = _describe(db, self.method.restore(arrays) if arrays else None)
            except (KeyError, TypeError) as error:
                raise DamageError from error
            self._snapshot = snapshot
        return snapshot

    def encoder(self, stored: Identity) -> Encoder:
        loaded = self._encoder
        if loaded is None or loaded[0] != stored:
            loaded = self._encoder = stored, encoders.restore(stored, self._choice)
        return loaded[1]

    def encoder_for(self, texts: Sequence[str], snapshot: Snapshot) -> Identity:
        """The model's encoder or, for the first texts, one that suits their language."""
        if snapshot.encoder:
            return snapshot.encoder
        language = foreign_language(texts)
        name = encoders.MULTILINGUAL if language else encoders.ENGLISH
        log.info("Encoder: %s, for texts in %s.", name, f"'{language}'" if language else "English")
        return encoders.load(name).identity

    def check_language(self, texts: Sequence[str], snapshot: Snapshot) -> None:
        stored = snapshot.encoder
        if stored and stored.name == encoders.ENGLISH and (language := foreign_language(texts)):
            log.warning(
                "These texts seem to be in '%s', which the model's English encoder reads poorly. "
                "To switch: newkind rebuild %s --encoder %s",
                *(language, self.database.path or "MODEL", encoders.MULTILINGUAL),
            )

    def keep_encoder(self, db: Connection, used: Identity) -> None:
        """Call before storing vectors: records their encoder, or checks that it is unchanged."""
        stored = settings.get(db, "encoder")
        if stored is None:
            self.replace_encoder(db, used)
        elif not self.encoder(used).matches(Identity(**stored)):
            raise EncoderError("another process has just changed the model's encoder; try again")

    def replace_encoder(self, db: Connection, identity: Identity) -> None:
        settings.put(db, "encoder", asdict(identity))
        settings.put(db, "revision", secrets.token_hex(8))

    @contextmanager
    def choosing(self, choice: encoders.Choice) -> Iterator[None]:
        """Look for the encoder here from now on, unless the block fails."""
        former, self._choice = self._choice, choice
        try:
            yield
        except BaseException:
            self._choice = former
            raise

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
                classes.remove_empty(db, edit.number)
                after = self.relearn(db, before, afresh=edit.afresh)
            was, now = compare(before, after) if changed else (None, None)
            number = edit.number if changed else None
            state = "undoable" if changed and not edit.final else "final"
            edit.result = Change(
                number, moment(time.time()), action, edit.summary, edit.counts, was, now, state
            )
            if changed:
                history.finish(db, edit.result)
            else:
                db.rollback()
        self._snapshot = after

    def relearn(self, db: Connection, before: Snapshot, *, afresh: bool = False) -> Snapshot:
        classifier = None
        if classes.labels(db):
            with progress.task("Learning"):
                classifier = self.method.learn(
                    self.lesson(db), None if afresh else before.classifier
                )
        settings.put(db, "revision", secrets.token_hex(8))
        after = _describe(db, classifier)
        settings.save_learned(db, after.arrays, stored=before.arrays)
        return after

    def lesson(self, db: Connection) -> Lesson:
        labels, identity = classes.labels(db), Identity(**settings.get(db, "encoder"))
        columns = {number: column for column, number in enumerate(labels)}
        return Lesson(
            *examples.encoded(db, columns),
            np.array(list(labels), np.int64),
            lambda: encode_names(list(labels.values()), self.encoder(identity)),
        )


def encode_names(labels: Sequence[Label], encoder: Encoder) -> Encoded | None:
    names = [spoken(label) for label in labels if isinstance(label, str)]
    return Encoded(encoder.encode(names), names) if names else None


def compare(before: Snapshot, after: Snapshot) -> tuple[float, float] | tuple[None, None]:
    """Estimated accuracy before and after, on the same examples."""
    was, now = before.right_answers(), after.right_answers()
    shared = was.keys() & now.keys()
    if not shared:
        return None, None
    return fmean(was[number] for number in shared), fmean(now[number] for number in shared)


def _describe(db: Connection, classifier: Classifier | None) -> Snapshot:
    encoder, labels = settings.get(db, "encoder"), classes.labels(db)
    if list(labels) != (classifier.classes.tolist() if classifier else []):
        raise DamageError
    return Snapshot(
        settings.get(db, "revision"),
        Identity(**encoder) if encoder else None,
        labels,
        settings.reject_share(db),
        classifier,
    )
