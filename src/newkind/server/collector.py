"""Write predicted items to the pool on a thread of its own, so that predicting goes on."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from newkind.errors import EncoderError, InputError, ModelFileError
from newkind.model import Model, Predicted
from newkind.server.metrics import Metrics

PATIENCE = 5  # seconds that replies wait for a locked file
SECONDS_TO_STOP = 20
SECONDS_BETWEEN_WRITES = 0.5  # where no reply waits
SECONDS_BETWEEN_EXPIRIES = 3600  # one that deletes anything rewrites the file
MOST_WAITING_BYTES = 256 << 20
LOCKED = f"the model file has been locked for over {PATIENCE} seconds"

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
    """Each write takes all that came during the last one, so many replies share a commit."""

    def __init__(self, model: Model, metrics: Metrics, keep: timedelta | None) -> None:
        self._model, self._metrics, self._keep = model, metrics, keep
        self._lock = threading.Lock()
        self._waiting: list[Batch] = []
        self._bytes = 0
        self._next_write: Future[None] = Future()
        self._busy_since: float | None = None
        self._failure: Exception | None = None
        self._expired = -math.inf
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="newkind-collect", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Write what is still waiting."""
        self._stopping = True
        self._wake.set()
        self._thread.join(SECONDS_TO_STOP)
        if lost := sum(len(batch.items) for batch in self._waiting):
            log.warning("%s predicted items could not be pooled.", f"{lost:,}")

    def add(self, batch: Batch, *, urgent: bool) -> Future[None]:
        """Returns the end of the write that will take the batch, whether or not it succeeds."""
        with self._lock:
            if self._bytes > MOST_WAITING_BYTES:
                self._metrics.lost.inc(len(batch.items))
                log.warning("Too many items are waiting for the file, so new ones are not kept.")
            else:
                self._waiting.append(batch)
                self._count(batch, 1)
            if urgent and not self._failure:
                self._wake.set()
            return self._next_write

    def flush(self, timeout: float | None = None) -> None:
        """Wait until all that has been predicted is in the pool, or has failed to get there."""
        with self._lock:
            writes = [self._next_write] if self._waiting and not self._stopping else []
        if writes:
            self._wake.set()
            wait(writes, timeout)

    def patience(self) -> float:
        """How many more seconds a reply should wait for a write. None are left in `trouble`."""
        if self._failure:
            return 0
        since = self._busy_since
        return PATIENCE if since is None else max(since + PATIENCE - time.monotonic(), 0)

    def trouble(self) -> Exception | None:
        """Why items are not reaching the file."""
        if self._failure or self.patience():
            return self._failure
        return ModelFileError(LOCKED)

    def _run(self) -> None:
        last, spent = False, 0.0
        while not last:
            # A long write that keeps failing must leave time for predicting.
            self._wake.wait(SECONDS_BETWEEN_WRITES + (spent if self._failure else 0))
            self._wake.clear()
            last = self._stopping
            with self._lock:
                write, self._next_write = self._next_write, Future()
            self._busy_since = start = time.monotonic()
            _attempt(self._expire)
            self._failure = _attempt(self._write)
            write.set_result(None)
            self._busy_since, spent = None, min(time.monotonic() - start, PATIENCE)

    def _write(self) -> None:
        with self._lock:
            batches = list(self._waiting)
        try:
            self._model.pool.add(*(batch.predicted for batch in batches))
        except (EncoderError, ModelFileError):  # the model may just have been rebuilt or replaced
            for batch in batches:
                self._collect_again(batch)
                self._release(1)
        else:
            self._release(len(batches))

    def _collect_again(self, batch: Batch) -> None:
        try:
            self._model.collect(batch.items, ids=batch.ids, times=batch.times)
        except InputError as error:
            self._metrics.lost.inc(len(batch.items))
            log.warning("Items that the former model predicted were not kept: %s", error)

    def _release(self, count: int) -> None:
        with self._lock:
            for batch in self._waiting[:count]:
                self._count(batch, -1)
            del self._waiting[:count]

    def _count(self, batch: Batch, sign: int) -> None:
        self._bytes += sign * batch.size
        self._metrics.waiting.inc(sign * len(batch.items))

    def _expire(self) -> None:
        if self._keep is not None and time.monotonic() > self._expired + SECONDS_BETWEEN_EXPIRIES:
            self._expired = time.monotonic()
            self._model.pool.expire(self._keep)


def _attempt(work: Callable[[], None]) -> Exception | None:
    try:
        work()
    except Exception as error:  # noqa: BLE001 (the items wait for the next write)
        log.warning("The pool is not being written: %s", error)
        return error
    return None
