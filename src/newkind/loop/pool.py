"""Look after the collected items."""

import logging
import math
import os
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import compress

import numpy as np

from newkind.errors import InputError
from newkind.loop.export import export_pool
from newkind.loop.predict import Predicted
from newkind.loop.redact import redact
from newkind.loop.state import State
from newkind.results import PooledItem
from newkind.store import Transaction, pool, settings, traffic

log = logging.getLogger("newkind")

MOST_UNKNOWN = 100_000
MOST_KNOWN = 20_000
# An item is part of a flood if so many of the unknowns just before it have this cosine with it.
FLOOD_COPIES, FLOOD_WINDOW, NEAR_COPY = 5, 256, 0.8


class Pool:
    """The unknown items, and the latest of the rest where the model relearns. Oldest first."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __iter__(self) -> Iterator[PooledItem]:
        return iter(self.select())

    def __len__(self) -> int:
        return self.count(unknown=True) + self.count(unknown=False)

    @property
    def limits(self) -> tuple[int, int]:
        """The most unknown items that it holds, and the most others."""
        with self._state.store.read() as tx:
            return MOST_UNKNOWN, self._state.retention(tx).known_sample(MOST_KNOWN)

    def add(self, *predicted: Predicted) -> None:
        """Keep the items that `Model.answer` predicted, in one transaction."""
        if not (batches := [(one.encoder, one) for one in predicted if one.encoder and one.rows]):
            return
        with self._state.store.write() as tx:
            most_known = self._state.retention(tx).known_sample(MOST_KNOWN)
            for encoder in dict(batches):
                self._state.encoders.record(tx, encoder)
            rows = [row for _, one in batches for row in one.rows.values()]
            traffic.add(tx, rows)
            pool.add(tx, rows, known=most_known > 0)
            _make_room(tx, MOST_KNOWN, unknown=False)
            dropped = _make_room(tx, MOST_UNKNOWN, unknown=True)
        if dropped:
            log.warning(
                "The pool is full at %s unknown items: dropped %s, near-copies first and then the "
                "oldest outside proposals.",
                *(f"{MOST_UNKNOWN:,}", f"{dropped:,}"),
            )

    def count(self, *, unknown: bool) -> int:
        """How many of the items are unknown, or how many are not."""
        with self._state.store.read() as tx:
            return pool.count(tx, unknown=unknown)

    def select(
        self, *, unknown: bool | None = None, limit: int | None = None, offset: int = 0
    ) -> list[PooledItem]:
        """Some of the items, oldest first."""
        with self._state.store.read() as tx:
            return pool.select(tx, unknown=unknown, limit=limit, offset=offset)

    def traffic(self) -> list[tuple[date, int, int]]:
        """For each day, how many items were collected and how many of them were unknown."""
        with self._state.store.read() as tx:
            return traffic.by_day(tx)

    def export(self, target: str | os.PathLike[str]) -> int:
        """Write a table with each item's id and proposal. Returns the number of rows."""
        return export_pool(self._state, target)

    def expire(self, older_than: timedelta) -> int:
        """Delete for good the items older than this, also from proposals. Returns how many."""
        if older_than < timedelta(0):
            raise InputError("an age cannot be negative")
        return self._delete_before(time.time() - older_than.total_seconds())

    def clear(self) -> int:
        """Delete for good every item and proposal. Returns how many items."""
        return self._delete_before(math.inf)

    def _delete_before(self, seconds: float) -> int:
        with self._state.store.write() as tx:
            count, deleted = pool.delete_before(tx, seconds)
            notice = redact(tx, deleted, former_names=False)
        if deleted:
            self._state.store.vacuum()
        if notice:
            log.warning("%s", notice)
        return count


def _make_room(tx: Transaction, limit: int, *, unknown: bool) -> int:
    """Returns how many items had to go."""
    if (excess := pool.count(tx, unknown=unknown) - limit) <= 0:
        return 0
    if unknown:
        _mark_floods(tx)
    return pool.evict(tx, excess, unknown=unknown)


def _mark_floods(tx: Transaction) -> None:
    """Look once at each unknown, for near-copies among those that came just before it."""
    last = settings.get(tx, "floods_sought") or 0
    _, earlier = pool.unknown_vectors(tx, last, -FLOOD_WINDOW)
    while (block := pool.unknown_vectors(tx, last, FLOOD_WINDOW))[0]:
        numbers, vectors = block
        among = np.concatenate([earlier, vectors]) if len(earlier) else vectors
        near = np.triu(
            np.tril(vectors @ among.T >= NEAR_COPY, len(earlier) - 1), len(earlier) - FLOOD_WINDOW
        )
        pool.mark_flood(tx, compress(numbers, near.sum(axis=1) >= FLOOD_COPIES))
        last, earlier = numbers[-1], among[-FLOOD_WINDOW:]
    settings.put(tx, "floods_sought", last)
