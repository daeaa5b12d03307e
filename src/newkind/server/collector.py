"""Write predicted items to the pool on a thread of its own, so that predicting goes on."""

import logging
import math
import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from newkind.errors import EncoderError
from newkind.model import Model, Predicted
from newkind.server.metrics import Metrics

SECONDS_BETWEEN_WRITES = 0.5
SECONDS_BETWEEN_EXPIRIES = 600
MOST_WAITING_BYTES = 256 << 20
BYTES_A_PREDICTION = 2_000  # with the item's vector

log = logging.getLogger("newkind")


@dataclass(slots=True)
class Batch:
    items: list[Any]
    ids: list[Any]
    times: list[float]
    size: int
    """In bytes, roughly."""
    predicted: Predicted


class Collector:
    def __init__(self, model: Model, metrics: Metrics, keep: timedelta | None) -> None:
        self._model, self._metrics, self._keep = model, metrics, keep
        self._state = threading.Condition()
        self._waiting: list[Batch] = []
        self._bytes = 0
        self._rounds_begun = self._rounds_ended = 0
        self._expired = -math.inf
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="newkind-collect", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns once all that was predicted has been written."""
        self._stopping = True
        self._wake.set()
        self._thread.join()
        if lost := sum(len(batch.items) for batch in self._waiting):
            log.warning("%s predicted items could not be pooled.", f"{lost:,}")

    def add(self, batch: Batch) -> None:
        with self._state:
            if self._bytes > MOST_WAITING_BYTES:
                self._metrics.lost.inc(len(batch.items))
                log.warning("Too many items are waiting for the file, so new ones are not kept.")
            else:
                self._waiting.append(batch)
                self._count(batch, 1)

    def flush(self, timeout: float | None = None) -> None:
        """Wait until all that has been predicted is in the pool, or has failed to get there."""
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
                batches = list(self._waiting)
            try:
                self._write(batches)
                self._expire()
            except Exception as error:  # noqa: BLE001 (the items wait for the next round)
                log.warning("The pool is not being written: %s", error)
            with self._state:
                self._rounds_ended += 1
                self._state.notify_all()

    def _write(self, batches: list[Batch]) -> None:
        try:
            self._model.pool.add(*(batch.predicted for batch in batches))
        except EncoderError:  # the model was rebuilt after these were predicted
            self._model.collect(
                [item for batch in batches for item in batch.items],
                ids=[one for batch in batches for one in batch.ids],
                times=[one for batch in batches for one in batch.times],
            )
        with self._state:
            del self._waiting[: len(batches)]
            for batch in batches:
                self._count(batch, -1)

    def _count(self, batch: Batch, sign: int) -> None:
        self._bytes += sign * (batch.size + BYTES_A_PREDICTION * len(batch.items))
        self._metrics.waiting.inc(sign * len(batch.items))

    def _expire(self) -> None:
        if self._keep is not None and time.monotonic() > self._expired + SECONDS_BETWEEN_EXPIRIES:
            self._expired = time.monotonic()
            self._model.pool.expire(self._keep)
