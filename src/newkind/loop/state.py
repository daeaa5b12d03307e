"""An open model: its store, its encoders, and the latest snapshot of what it has learned."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

import numpy as np

from newkind import encoders
from newkind.loop.encoding import Encoders, check_device
from newkind.loop.retention import Mode, Retention
from newkind.loop.snapshot import Snapshot
from newkind.methods import TrainingSet
from newkind.store import Store, Transaction, checkpoint, classes, examples, settings


class State:
    def __init__(self, store: Store, encoders: Encoders) -> None:
        self.store, self.encoders = store, encoders
        self.turn = threading.Lock()
        """Held through a change, so that this process's threads do not fit in vain."""
        self.latest: Snapshot | None = None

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

    def snapshot(self, tx: Transaction | None = None) -> Snapshot:
        """The latest, whichever process wrote it."""
        with nullcontext(tx) if tx else self.store.read() as tx:
            latest = self.latest
            if latest is None or latest.revision != settings.revision(tx):
                latest = self.latest = Snapshot.of(checkpoint.load(tx), self.encoders)
            return latest

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, Snapshot]]:
        with self.store.read() as tx:
            yield tx, self.snapshot(tx)

    def retention(self, tx: Transaction) -> Retention:
        """Without loading what the model has learned."""
        return Mode.stored(settings.mode(tx)).retention(self.encoders)

    def training_set(
        self, tx: Transaction, drafted: examples.Contents | None = None
    ) -> TrainingSet:
        """Its items can be read until `tx` ends or, given what a draft added, only afterwards."""
        labels, encoder = classes.labels(tx), settings.encoder(tx, state=False)
        numbers, class_indices, digests = examples.shuffled(
            tx, {number: index for index, number in enumerate(labels)}
        )
        reading = (lambda: nullcontext(tx)) if drafted is None else self.store.read
        return TrainingSet(
            examples.Stored(reading, numbers, drafted or {}),
            numbers,
            class_indices,
            np.array(list(labels), np.int64),
            lambda: self.encoders.names(list(labels.values()), encoder),
            digests,
        )
