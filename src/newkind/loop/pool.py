"""Look after the collected items."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from itertools import compress
from typing import Any

import numpy as np

from newkind.errors import InputError
from newkind.items.labels import Label
from newkind.items.times import as_time
from newkind.loop import export, questions
from newkind.loop.labels import find_class
from newkind.loop.predict import Predicted
from newkind.loop.redact import redact
from newkind.loop.state import State
from newkind.results import Change, ClassTraffic, PooledItem, Question
from newkind.store import Transaction, classes, pool, settings, traffic

log = logging.getLogger("newkind")

MOST_UNKNOWN = 100_000
MOST_KNOWN = 20_000
# An item is part of a flood if so many of the unknowns just before it have this cosine with it.
FLOOD_COPIES, FLOOD_WINDOW, NEAR_COPY = 5, 256, 0.8


class Pool:
    """The unknown items, and the latest of the rest where the model relearns. Oldest first."""

    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state

    def __iter__(self) -> Iterator[PooledItem]:
        return iter(self.select())

    def __len__(self) -> int:
        return self.count(unknown=True) + self.count(unknown=False)

    @property
    def limits(self) -> tuple[int, int]:
        """The most unknown items that it holds, and the most others."""
        with self._state().store.read() as tx:
            return MOST_UNKNOWN, self._state().retention(tx).known_sample(MOST_KNOWN)

    def add(self, *predicted: Predicted) -> None:
        """Keep the items that `Model.answer` predicted, in one transaction."""
        if not (batches := [(one.encoder, one) for one in predicted if one.encoder and one.rows]):
            return
        with self._state().collecting() as tx:
            most_known = self._state().retention(tx).known_sample(MOST_KNOWN)
            for encoder in dict(batches):
                self._state().encoders.record(tx, encoder)
            rows = [row for _, one in batches for row in one.rows.values()]
            numbers = classes.numbers(tx)
            traffic.add(tx, rows, numbers)
            pool.add(tx, rows, numbers, known=most_known > 0)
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
        with self._state().store.read() as tx:
            return pool.count(tx, unknown=unknown)

    def select(
        self,
        *,
        unknown: bool | None = None,
        label: Label | None = None,
        search: str = "",
        since: Any = None,
        until: Any = None,
        least_sure_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[PooledItem]:
        """Those that were answered with `label`, whose text or id holds `search`, and so on.

        `since` is included and `until` is not. They come oldest first, unless by confidence.

        >>> [one.label for one in shop.pool.select(label="refund", least_sure_first=True, limit=1)]
        ['refund']
        """
        start, end = (None if one is None else as_time(one) for one in (since, until))
        with self._state().store.read() as tx:
            numbers = None
            if label is not None:
                own = find_class(classes.labels(tx), label)
                numbers = [number for number, now in classes.successors(tx).items() if now == own]
            only = pool.Filter(unknown, numbers, search, start, end)
            return pool.select(
                tx, only, least_sure_first=least_sure_first, limit=limit, offset=offset
            )

    def questions(self, count: int = 20, checks: float = 0.2) -> list[Question]:
        """The items whose labels would teach most, and a share drawn at random to become checks.

        Learning one, or making it a check, answers it. `label` does the right one of the two.

        >>> asked = shop.pool.questions(5)
        >>> shop.pool.label({one.number: None for one in asked}).counts["checks"]
        1
        """
        return questions.choose_questions(self._state(), count, checks)

    def label(self, labels: Mapping[int, Any], *, learn: bool = False) -> Change:
        """Give items their labels, by number. None is no class.

        Those that can be drawn as checks become checks, and the rest examples. Pass `learn` for
        items that a person picked, such as mistakes: they are no fair sample, so all are learned.
        """
        return questions.label(self._state(), labels, learn=learn)

    def export_questions(
        self, target: str | os.PathLike[str], count: int = 20, checks: float = 0.2
    ) -> int:
        """Write questions as a table with an empty label column. Returns the number of rows."""
        return export.export_questions(self._state(), target, self.questions(count, checks))

    def traffic_by_class(self) -> list[ClassTraffic]:
        """For each day, how many items were unknown and how many got each class."""
        with self._state().store.read() as tx:
            return traffic.by_class(tx)

    def traffic(self) -> list[tuple[date, int, int]]:
        """For each day, how many items were collected and how many of them were unknown."""
        with self._state().store.read() as tx:
            return traffic.by_day(tx)

    def export(self, target: str | os.PathLike[str]) -> int:
        """Write a table with each item's id and proposal. Returns the number of rows."""
        return export.export_pool(self._state(), target)

    def expire(self, older_than: timedelta) -> int:
        """Delete for good the items older than this, also from proposals. Returns how many."""
        if older_than < timedelta(0):
            raise InputError("an age cannot be negative")
        return self._delete_before(time.time() - older_than.total_seconds())

    def clear(self) -> int:
        """Delete for good every item and proposal. Returns how many items."""
        return self._delete_before(math.inf)

    def _delete_before(self, seconds: float) -> int:
        with self._state().store.write() as tx:
            count, deleted = pool.delete_before(tx, seconds)
            notice = redact(tx, deleted, former_names=False)
        if deleted:
            self._state().store.vacuum()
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
