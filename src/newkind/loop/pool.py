"""Look after the collected items."""

import math
import os
import time
from collections.abc import Iterator
from datetime import date, timedelta

from newkind import formats
from newkind.errors import InputError
from newkind.items.pictures import caption
from newkind.loop.answering import Answers
from newkind.loop.core import Core, log
from newkind.results import PooledItem
from newkind.store import pool, proposals, settings

MOST_UNKNOWN = 100_000
MOST_KNOWN = 20_000


class Pool:
    """The unknown items, and the latest of the rest where the model relearns. Oldest first."""

    def __init__(self, core: Core) -> None:
        self._core = core

    def __iter__(self) -> Iterator[PooledItem]:
        return iter(self.select())

    def __len__(self) -> int:
        return self.count(unknown=True) + self.count(unknown=False)

    def add(self, *answered: Answers) -> None:
        """Keep the items that `Model.answer` answered, in one transaction."""
        batches = [(one.encoder, one) for one in answered if one.encoder and one.entries]
        if not batches:
            return
        with self._core.database.write() as db:
            for encoder, one in batches:
                self._core.encoding.keep(db, encoder)
                pool.tally(db, one.entries)
                pool.add(db, [row for row in one.entries if row[1] or self._core.keeper.relearns])
            pool.trim(db, MOST_KNOWN, unknown=False)
            dropped = pool.trim(db, MOST_UNKNOWN, unknown=True)
        if dropped:
            log.warning(
                "The pool is full at %s unknown items: dropped the %s oldest outside proposals.",
                *(f"{MOST_UNKNOWN:,}", f"{dropped:,}"),
            )

    def count(self, *, unknown: bool) -> int:
        with self._core.database.read() as db:
            return pool.count(db, unknown=unknown)

    def select(
        self, *, unknown: bool | None = None, limit: int | None = None, offset: int = 0
    ) -> list[PooledItem]:
        with self._core.database.read() as db:
            return pool.select(db, unknown=unknown, limit=limit, offset=offset)

    def traffic(self) -> list[tuple[date, int, int]]:
        """For each day, how many items were collected and how many of them were unknown."""
        with self._core.database.read() as db:
            return pool.traffic(db)

    def export(self, target: str | os.PathLike[str]) -> int:
        """Write a table with each item's id and proposal. Returns the number of rows."""
        with self._core.database.read() as db:
            names = {proposal.id: proposal.name for proposal in proposals.select(db, members=0)}
            pooled = pool.select(db, unknown=None, limit=None, offset=0)
            encoder = settings.encoder(db, state=False)
        column = "image" if encoder and encoder.kind == "picture" else "text"
        columns = [column, "id", "time", "unknown", "proposal", "proposal_name"]
        with formats.write_table(target, columns) as writer:
            writer.write(
                [
                    {
                        column: caption(item.item),
                        "id": item.id,
                        "time": item.time.isoformat(timespec="seconds"),
                        "unknown": item.unknown,
                        "proposal": item.proposal if item.proposal in names else None,
                        "proposal_name": names.get(item.proposal or 0),
                    }
                    for item in pooled
                ]
            )
        for note in writer.notes:
            log.info("%s", note)
        return len(pooled)

    def expire(self, older_than: timedelta) -> int:
        """Delete for good the items older than this, also from proposals. Returns how many."""
        if older_than < timedelta(0):
            raise InputError("an age cannot be negative")
        with self._core.database.write() as db:
            return pool.delete_before(db, time.time() - older_than.total_seconds())

    def clear(self) -> int:
        """Delete for good every item and proposal. Returns how many items."""
        with self._core.database.write() as db:
            deleted = pool.delete_before(db, math.inf)
        self._core.database.scrub()
        return deleted
