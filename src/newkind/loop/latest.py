"""Find a model's latest state without queueing behind a writer."""

import sqlite3

from newkind.loop.core import Core
from newkind.loop.snapshot import Snapshot
from newkind.store.database import PATIENCE

Stamp = tuple[int, int] | None


class Latest:
    """A writer that waits for a long reader, such as discovery, locks new readers out.

    It has not touched the file yet, though, so the state that was last read is still the latest.
    """

    def __init__(self, core: Core) -> None:
        self._core = core
        self._seen: tuple[Stamp, Snapshot] | None = None

    def __call__(self) -> Snapshot:
        with self._core.database.read() as db:
            db.execute("PRAGMA busy_timeout = 0")
            try:
                return self._read(db)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            finally:
                db.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
            if (seen := self._seen) and seen[0] and seen[0] == self._stamp():
                return seen[1]
            return self._read(db)

    def _read(self, db: sqlite3.Connection) -> Snapshot:
        snapshot = self._core.snapshot(db)
        self._seen = self._stamp(), snapshot  # under the read lock, so that the two agree
        return snapshot

    def _stamp(self) -> Stamp:
        try:
            status = path.stat() if (path := self._core.database.path) else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size) if status else None
