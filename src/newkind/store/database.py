"""Open a model file, and give out transactions on it."""

import os
import queue
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from newkind.errors import InputError, ModelFileError

APPLICATION_ID = int.from_bytes(b"nwkd")
FORMAT = 1
PATIENCE = 600  # seconds to wait for another writer

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a newkind model",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a backup",
    sqlite3.SQLITE_FULL: "was left as it was: the disk is full",
    sqlite3.SQLITE_IOERR: "was left as it was: the disk failed or is full",
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is, so it cannot be changed",
    sqlite3.SQLITE_BUSY: f"has been held by another process for {PATIENCE} seconds; try again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists and can be written",
}


class DamageError(Exception):
    """Raised inside a transaction by whatever finds the file's contents to be wrong."""


class Database:
    """Threads may share one. Each transaction borrows a connection of its own.

    The journal is SQLite's default one and not WAL, so that between changes the file alone is
    the whole model: it can be copied, and read from a folder that cannot be written.
    """

    def __init__(self, path: Path | None, *, create: bool) -> None:
        self.path = path
        self._idle: queue.LifoQueue[sqlite3.Connection] = queue.LifoQueue()
        self.close = weakref.finalize(self, _close_all, self._idle)
        if path is None:
            self._idle.put(_connect(":memory:"))
        elif path.is_dir():
            raise ModelFileError(f"{path} is a folder, not a model")
        elif not create and not path.exists():
            raise ModelFileError(f"there is no model at {path}; `newkind learn` makes one")
        else:
            # Not as_uri, which makes a Windows share's server a host, and SQLite refuses that.
            place = quote(os.fsencode(path.resolve().as_posix().removeprefix("/")), safe="/:")
            self._uri = f"file:///{place}?mode={'rwc' if create else 'rw'}"
        self._check_format(create=create)

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def scrub(self) -> None:
        """Rewrite the file, so that nothing deleted stays in its gaps."""
        with self._connection() as db:
            db.execute("VACUUM")

    def back_up(self, target: Path) -> None:
        if target.exists():
            raise InputError(f"{target} exists already; a backup never overwrites a file")
        try:
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder) / target.name
                with self._connection() as db, closing(sqlite3.connect(draft)) as copy:
                    db.backup(copy)
                if self.path:
                    draft.chmod(self.path.stat().st_mode | 0o200)
                draft.replace(target)
        except OSError as error:
            raise InputError(f"cannot write {target}: {error.strerror}") from error

    def _check_format(self, *, create: bool) -> None:
        with self.read() as db:
            blank = _is_blank(db)
        if blank and create:
            with self.write() as db:
                if _is_blank(db):  # another process may have been quicker
                    _create_tables(db)
        with self.read() as db:
            [application] = db.execute("PRAGMA application_id").fetchone()
            [version] = db.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID:
            raise ModelFileError(f"{self.path} is not a newkind model")
        if version > FORMAT:
            raise ModelFileError(
                f"{self.path} has format {version}, and this newkind reads up to {FORMAT}; "
                "upgrade newkind"
            )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute(begin)
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if not self.close.alive:
            raise ModelFileError("the model has been closed")
        try:
            try:
                db = self._idle.get(block=self.path is None)
            except queue.Empty:
                db = _connect(self._uri)
            try:
                yield db
            finally:
                self._idle.put(db)
        except DamageError as error:
            raise ModelFileError(f"{self.path} {_CAUSES[sqlite3.SQLITE_CORRUPT]}") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            cause = _CAUSES.get(code, f"cannot be used, and may be damaged: {error}")
            raise ModelFileError(f"{self.path or 'the model'} {cause}") from error


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
    db.executescript(
        """
        PRAGMA foreign_keys = ON;
        PRAGMA trusted_schema = OFF;
        PRAGMA secure_delete = ON;
        PRAGMA cache_spill = OFF;  -- readers then wait only for a change's commit
        """
    )
    db.create_function("casefold", 1, str.casefold, deterministic=True)
    return db


def _is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None


def _create_tables(db: sqlite3.Connection) -> None:
    # One by one, because executescript would end the transaction.
    for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _close_all(idle: queue.LifoQueue[sqlite3.Connection]) -> None:
    with suppress(queue.Empty):
        while True:
            idle.get_nowait().close()
