"""Write answered items to the pool in the background, so that no answer waits for the file."""

import math
import threading
import time
from datetime import timedelta

from newkind.encoders import Identity
from newkind.errors import EncoderError
from newkind.items.pictures import PictureFile
from newkind.loop.answering import Answers
from newkind.loop.core import log
from newkind.model import Model
from newkind.server.metrics import Metrics
from newkind.store.columns import Entry

SECONDS_BETWEEN_WRITES = 0.5
SECONDS_BETWEEN_EXPIRIES = 600
MOST_WAITING_BYTES = 256 << 20


class Collector:
    def __init__(self, model: Model, metrics: Metrics, keep: timedelta | None) -> None:
        self._model, self._metrics, self._keep = model, metrics, keep
        self._state = threading.Condition()
        self._waiting: list[Answers] = []
        self._bytes = 0
        self._rounds_begun = self._rounds_ended = 0
        self._expired = -math.inf
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="newkind-collect", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns once all that was answered has been written."""
        self._stopping = True
        self._wake.set()
        self._thread.join()
        if lost := sum(len(answers.entries) for answers in self._waiting):
            log.warning("%s answered items could not be pooled.", f"{lost:,}")

    def add(self, entries: list[tuple[Entry, bool]], encoder: Identity | None) -> None:
        with self._state:
            if self._bytes > MOST_WAITING_BYTES:
                self._metrics.lost.inc(len(entries))
                log.warning("Too many items are waiting for the file, so new ones are not kept.")
            elif entries:
                self._waiting.append(answers := Answers([], entries, encoder))
                self._bytes += _size(answers)
                self._metrics.waiting.inc(len(entries))

    def settle(self, timeout: float | None = None) -> None:
        """Wait until what has been answered so far is in the pool, or has failed to get there."""
        with self._state:
            if self._waiting and not self._stopping:
                begun = self._rounds_begun
                self._wake.set()
                self._state.wait_for(lambda: self._rounds_ended > begun, timeout)

    def _run(self) -> None:
        last = False
        while not last:
            self._wake.wait(SECONDS_BETWEEN_WRITES)
            self._wake.clear()
            last = self._stopping
            with self._state:
                self._rounds_begun += 1
                batch = list(self._waiting)
            try:
                self._write(batch)
                self._expire()
            except Exception as error:  # noqa: BLE001 (the items wait for the next round)
                log.warning("The pool is not being written: %s", error)
            with self._state:
                self._rounds_ended += 1
                self._state.notify_all()

    def _write(self, batch: list[Answers]) -> None:
        try:
            self._model.pool.add(*batch)
        except EncoderError:  # the model was rebuilt after these were answered
            entries = [entry for answers in batch for entry, _ in answers.entries]
            self._model.collect(
                [PictureFile(one.file, one.item) if one.file else one.item for one in entries],
                ids=[entry.id for entry in entries],
                times=[entry.time for entry in entries],
            )
        with self._state:
            del self._waiting[: len(batch)]
            self._bytes -= sum(map(_size, batch))
            self._metrics.waiting.dec(sum(len(answers.entries) for answers in batch))

    def _expire(self) -> None:
        if self._keep is not None and time.monotonic() > self._expired + SECONDS_BETWEEN_EXPIRIES:
            self._expired = time.monotonic()
            self._model.pool.expire(self._keep)


def _size(answers: Answers) -> int:
    return sum(len(one.item) + len(one.vector) + len(one.file or b"") for one, _ in answers.entries)
