"""Open a model file, and give out transactions on it."""

import json
import logging
import os
import queue
import sqlite3
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from newkind.errors import InputError, Message, ModelFileError, Step
from newkind.store import migrations

log = logging.getLogger("newkind")

AMONG = "IN (SELECT value FROM json_each(?))"
"""Binds a collection of any size as one parameter."""

PATIENCE = 600  # seconds to wait for a lock
QUIET_WAIT = 2  # seconds before the wait is mentioned
# SQLite's own wait is deaf to Ctrl+C, and a writer shuts readers out during it. So it is short.
ATTEMPT = 0.05

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a newkind model",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a backup",
    sqlite3.SQLITE_FULL: "was left as it was: the disk is full",
    sqlite3.SQLITE_IOERR: "was left as it was: the disk failed or is full",
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is, so it cannot be changed",
    sqlite3.SQLITE_READONLY_DBMOVED: "was moved, deleted or replaced while it was in use",
    sqlite3.SQLITE_BUSY: "has been locked by another process for too long; try again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists and can be written",
}
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL)

Result = TypeVar("Result")


class DamageError(Exception):
    """Raised inside a transaction by whatever finds the file's contents to be wrong."""


class LockedError(ModelFileError):
    """Another process has held the file for longer than the caller would wait."""


class Transaction:
    """Only the store's own modules run statements."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(sql, [_bound(value) for value in values])

    def run_each(self, sql: str, rows: Iterable[Any]) -> int:
        """Returns how many rows were written."""
        return self._db.executemany(sql, rows).rowcount

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return (self.run(sql, *values).fetchone() or [None])[0]

    def discard(self) -> None:
        """Drop all that has been written. Nothing more may be run."""
        self._db.rollback()


class _Connections:
    """To the file that stood at the path when they were first made, or to a database in memory."""

    def __init__(self, source: str | sqlite3.Connection, stamp: tuple[int, ...] = ()) -> None:
        self.stamp, self.writing = stamp, threading.Lock()
        self.idle: queue.LifoQueue[sqlite3.Connection] = queue.LifoQueue()
        self._uri = source if isinstance(source, str) else None
        if not isinstance(source, str):
            self.idle.put(source)
        self.close = weakref.finalize(self, _close_all, self.idle)

    @contextmanager
    def borrow(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self.idle.get(block=self._uri is None)
        except queue.Empty:
            db = _connect(str(self._uri))
        try:
            yield db
        finally:
            db.rollback()
            self.idle.put(db)


class Store:
    """A model's database. Threads may share it, and it follows a file that is put in its place.

    The journal is SQLite's default one and not WAL, so that between changes the file alone is
    the whole model: it can be copied, replaced, and read from a folder that cannot be written.
    """

    def __init__(self, path: Path | None = None, *, create: bool = True) -> None:
        self.path, self._place = path, path and path.absolute()
        self._opening, self._closed = threading.Lock(), False
        if path and path.is_dir():
            raise self._error("is a folder, not a model")
        if path and not create and not path.exists():
            raise ModelFileError("there is no model at ", path, "; ", Step("learn"), " makes one")
        with self._explained():
            self._connections = self._open(create=create)

    @contextmanager
    def read(self, patience: float | None = None) -> Iterator[Transaction]:
        """Writers wait for it, so do no slow work inside."""
        with self._explained(), self._transaction(self._current(), "BEGIN", patience) as tx:
            yield tx

    @contextmanager
    def write(self, *, draft: bool = False) -> Iterator[Transaction]:
        """Everyone waits for it. A draft is seen by nobody and dropped, and only writers wait."""
        with self._explained():
            connections, begin = self._current(), f"BEGIN {'IMMEDIATE' if draft else 'EXCLUSIVE'}"
            with connections.writing, self._transaction(connections, begin) as tx:
                yield tx
                if not draft:
                    tx._db.commit()
            if self._is_replaced(connections):
                raise self._error(_CAUSES[sqlite3.SQLITE_READONLY_DBMOVED])

    def vacuum(self) -> None:
        """Rewrite the file, so that nothing deleted stays in its gaps."""
        with self._explained():
            connections = self._current()
            with connections.writing, connections.borrow() as db:
                self._patiently(lambda: db.execute("VACUUM"))

    def copy(self) -> "Store":
        """The whole model, in memory."""
        copy = Store()
        copy.path = self.path  # for messages, and for the rights of its backups
        with copy._connections.borrow() as db, self.read() as tx:
            tx._db.backup(db)
        return copy

    def back_up(self, target: Path) -> None:
        """Write a new file, which is no more open to others than the model is."""
        if target.exists():
            raise InputError(target, " exists already; a copy never overwrites a file")
        try:
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder) / target.name
                with self.read() as tx, closing(sqlite3.connect(draft)) as copy:
                    tx._db.backup(copy)
                if self.path:
                    draft.chmod(self.path.stat().st_mode | 0o200)
                draft.replace(target)
        except OSError as error:
            raise InputError("cannot write ", target, f": {error.strerror}") from error

    def is_replaced(self) -> bool:
        """Whether another file has been put at the path since the last transaction began."""
        return self._is_replaced(self._connections)

    def close(self) -> None:
        self._closed = True
        self._connections.close()

    @contextmanager
    def _transaction(
        self, connections: _Connections, begin: str, patience: float | None = None
    ) -> Iterator[Transaction]:
        with connections.borrow() as db:
            if self._begin(db, begin, patience) != migrations.FORMAT:
                connections.stamp = (-1,)  # so that the next call opens it afresh
                raise self._error("was overwritten while it was in use; try again")
            yield Transaction(db)

    def _current(self) -> _Connections:
        if self._closed:
            raise ModelFileError("the model has been closed")
        if self._is_replaced(self._connections):
            # A write under way keeps a journal, which the new file must not take for its own.
            with self._opening, (former := self._connections).writing:
                if self._is_replaced(former):
                    self._connections = self._open(create=False)
        return self._connections

    def _is_replaced(self, connections: _Connections) -> bool:
        stamp = self._stamp()
        return bool(stamp) and stamp[: len(connections.stamp)] != connections.stamp

    def _stamp(self) -> tuple[int, ...]:
        """Which file is at the path, and when it was written. Empty where there is none."""
        try:
            status = self._place.stat() if self._place else None
        except OSError:
            return ()
        return (status.st_dev, status.st_ino, status.st_mtime_ns) if status else ()

    def _open(self, *, create: bool) -> _Connections:
        if self._place is None:
            migrations.upgrade(db := _connect(":memory:"))
            return _Connections(db)
        # Not as_uri, which makes a Windows share's server a host, and SQLite refuses that.
        place = quote(os.fsencode(self._place.resolve().as_posix().removeprefix("/")), safe="/:")
        uri, stamp = f"file:///{place}?mode=rw", self._stamp()
        with closing(_connect(uri + "c" * create)) as db:
            version = self._begin(db, "BEGIN")
            if not migrations.is_model(db, or_blank=create):
                raise self._error(_CAUSES[sqlite3.SQLITE_NOTADB])
            db.rollback()
            if version > migrations.FORMAT:
                raise self._error(f"has format {version}, which is too new; upgrade newkind")
            try:
                if version < migrations.FORMAT:
                    self._begin(db, "BEGIN EXCLUSIVE")
                    migrations.upgrade(db)
            except sqlite3.OperationalError as error:
                if not version or error.sqlite_errorcode & 0xFF not in _UNWRITABLE:
                    raise
                # An old file that cannot be written still predicts, from a copy in memory.
                db.rollback()
                db.backup(copy := _connect(":memory:"))
                migrations.upgrade(copy)
                copy.execute("PRAGMA query_only = ON")
                return _Connections(copy, self._stamp())
        return _Connections(uri, (stamp or self._stamp())[:2])

    def _begin(self, db: sqlite3.Connection, begin: str, patience: float | None = None) -> int:
        """Take the lock, so that no later statement has to wait. Returns the file's format."""

        def attempt() -> int:
            db.rollback()
            # Or a large draft would be written, and lock readers out. Setting it needs the lock,
            # and makes SQLite compile every statement again, so it is done only where needed.
            if begin == "BEGIN IMMEDIATE":
                db.execute("PRAGMA cache_spill = OFF")
            db.execute(begin)
            return migrations.format_of(db)

        return self._patiently(attempt, patience)

    def _patiently(self, attempt: Callable[[], Result], patience: float | None = None) -> Result:
        start, said = time.monotonic(), False
        while True:
            try:
                return attempt()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            if (waited := time.monotonic() - start) > (PATIENCE if patience is None else patience):
                raise LockedError(self._error(_CAUSES[sqlite3.SQLITE_BUSY]).message)
            if waited > QUIET_WAIT and not said:
                said = True
                log.warning(Message("Waiting for ", self.path or "", ", which is locked."))
            time.sleep(ATTEMPT)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            raise self._error(_CAUSES[sqlite3.SQLITE_CORRUPT]) from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF)
            raise self._error(cause or f"cannot be used, and may be damaged: {error}") from error

    def _error(self, cause: str) -> ModelFileError:
        return ModelFileError(self.path or "the model", f" {cause}")


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, ATTEMPT, isolation_level=None, check_same_thread=False, uri=True)
    for setting in ("foreign_keys", "secure_delete", "recursive_triggers"):  # the last for REPLACE
        db.execute(f"PRAGMA {setting} = ON")
    db.execute("PRAGMA trusted_schema = OFF")
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    return db


def _bound(value: object) -> object:
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return json.dumps(list(value)) if is_collection else value  # type: ignore[call-overload]


def _close_all(idle: queue.LifoQueue[sqlite3.Connection]) -> None:
    with suppress(queue.Empty):
        while True:
            idle.get_nowait().close()
