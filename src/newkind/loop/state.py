"""An open model: its store, its encoders, and the latest snapshot of what it has learned."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from newkind import encoders, progress
from newkind.arrays import Ints
from newkind.encoders import function
from newkind.encoders.encoded import Encoded
from newkind.errors import ModelFileError
from newkind.loop.encoding import Encoders, check_device
from newkind.loop.retention import Delta, Mode, Problem, Retention
from newkind.loop.snapshot import Snapshot
from newkind.methods import LazyItems, TrainingSet
from newkind.store import (
    LockedError,
    Store,
    Transaction,
    arrays,
    checkpoint,
    classes,
    examples,
    settings,
)
from newkind.store.checkpoint import Checkpoint

PREDICTING_PATIENCE = 2  # seconds to wait for a lock
MOMENT = 0.02  # seconds, in which a write begins unless another process holds the file


@dataclass(frozen=True)
class _Mended:
    stored: LazyItems
    encoder: Callable[[], encoders.Encoder]

    def __getitem__(self, rows: Ints | slice) -> Encoded:
        items = self.stored[rows]
        return replace(items, vectors=self.encoder().mended(items.texts or [], items.vectors))


class State:
    def __init__(self, store: Store, encoders: Encoders) -> None:
        self.store, self.encoders = store, encoders
        self.turn = threading.Lock()
        """Held through a change, so that this process's threads do not fit in vain."""
        self.latest: Snapshot | None = None
        self._loading, self._refitted = threading.Lock(), False
        self._collecting_into: list[str | None] = []
        self._beginning = threading.Lock()
        """Or a prediction could meet a write that does not show yet, and sleep through it."""
        self._patience = PREDICTING_PATIENCE

    @classmethod
    def open(
        cls,
        path: Path | None,
        encoder: encoders.Choice | None,
        mode: Mode,
        *,
        device: str | None,
        create: bool,
    ) -> Self:
        # Loaded before the file is touched, so that a bad choice leaves no file behind.
        check_device(device)
        chosen = Encoders(encoder, device)
        identity = None if encoder is None else encoders.load(encoder, device=device).identity
        store = Store(path, create=create)
        with store.read() as tx:
            stored, stored_encoder = settings.mode(tx), settings.encoder(tx)
        if stored["method"] is None or (identity and not stored_encoder):
            with store.write() as tx:  # another process may have been quicker
                if settings.get(tx, "method") is None:
                    for name, value in mode.completed().items():
                        settings.put(tx, name, value)
                mode.check_against(stored := settings.mode(tx), path)
                if identity and not (stored_encoder := settings.encoder(tx)):
                    settings.set_encoder(tx, identity)
        mode.check_against(stored, path)
        if identity and stored_encoder:
            chosen.get(stored_encoder)
        return cls(store, chosen)

    def snapshot(self, tx: Transaction | None = None, patience: float | None = None) -> Snapshot:
        """The latest, whichever process wrote it."""
        with nullcontext(tx) if tx else self.store.read(patience) as reading:
            revision, latest = settings.revision(reading), self.latest
            if latest is None or latest.revision != revision:
                with self._loading:
                    if (latest := self.latest) is None or latest.revision != revision:
                        latest = self.latest = Snapshot.of(self._checkpoint(reading), self.encoders)
        if self._refitted and not tx:
            self._refitted = False
            with suppress(ModelFileError), self.store.write() as writing:  # it may be read-only
                if settings.revision(writing) == latest.revision:
                    arrays.save(writing, "fit", latest.checkpoint.arrays["fit"])
        return latest

    def _checkpoint(self, tx: Transaction) -> Checkpoint:
        """A file that has just been upgraded has no fit, and gets one by the present rules."""
        saved = checkpoint.load(tx)
        if not saved.labels or saved.arrays["fit"] or saved.arrays["weights"]:
            return saved
        retention = self.retention(tx)
        with progress.task("Learning again after an upgrade"):
            problem = Problem(saved, self.training_set(tx), Delta(), None, retention.inputs(tx))
            fit = retention.fit(problem)
        self._refitted = True
        return replace(saved, arrays={**saved.arrays, **fit.arrays})

    def current(self) -> Snapshot:
        """To predict with: the latest or, while the file stays locked, the last that was read."""
        if (latest := self.latest) is None:
            return self.snapshot()
        with ExitStack() as stack:
            if self._beginning.acquire(timeout=MOMENT):
                stack.callback(self._beginning.release)
            if self._collecting_into == [latest.revision] and not self.store.is_replaced():
                return latest
            try:
                latest, self._patience = self.snapshot(patience=self._patience), PREDICTING_PATIENCE
            except LockedError:
                self._patience = 0
            return latest

    @contextmanager
    def collecting(self) -> Iterator[Transaction]:
        """A write that leaves the revision alone, so that predictions need not wait for it."""
        revision: list[str | None] = []
        with ExitStack() as stack:
            stack.callback(revision.clear)
            with self._beginning:
                tx = stack.enter_context(self.store.write())
                revision.append(settings.revision(tx))
                self._collecting_into = revision
            yield tx

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, Snapshot]]:
        with self.store.read() as tx:
            yield tx, self.snapshot(tx)

    def copy(self) -> "State":
        """In memory, for changes that nobody else is to see."""
        return State(self.store.copy(), self.encoders.portable(None))

    def retention(self, tx: Transaction) -> Retention:
        """Without loading what the model has learned."""
        return Mode.stored(settings.mode(tx)).retention(self.encoders)

    def mended(self, tx: Transaction, stored: LazyItems) -> LazyItems:
        """Stored items with the vectors that they would get now, which format 1's may not be."""
        identity = settings.get(tx, "unmended") and settings.encoder(tx, state=False)
        if not identity or identity.name == function.NAME:
            return stored
        return _Mended(stored, lambda: self.encoders.get(identity))

    def training_set(
        self, tx: Transaction, drafted: examples.Contents | None = None
    ) -> TrainingSet:
        """Its items can be read until `tx` ends or, given what a draft added, only afterwards."""
        labels, encoder = classes.labels(tx), settings.encoder(tx, state=False)
        numbers, class_indices, digests = examples.shuffled(
            tx, {number: index for index, number in enumerate(labels)}
        )
        described = classes.descriptions(tx)
        descriptions = {labels[number]: text for number, text in described.items()}
        reading = (lambda: nullcontext(tx)) if drafted is None else self.store.read
        return TrainingSet(
            self.mended(tx, examples.Stored(reading, numbers, drafted or {})),
            numbers,
            class_indices,
            np.array(list(labels), np.int64),
            lambda: self.encoders.names(list(labels.values()), descriptions, encoder),
            digests,
            np.array([number in described for number in labels], bool),
            multi_label=bool(settings.get(tx, "multi_label")),
        )
