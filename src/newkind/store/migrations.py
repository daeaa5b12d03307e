"""Bring a database to the present format. A new one starts from schema.sql."""

from pathlib import Path
from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"nwkd")
FORMAT = 2


def format_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_model(db: Connection, *, or_blank: bool) -> bool:
    if db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None:
        return or_blank
    return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)


def upgrade(db: Connection) -> None:
    """All in the open transaction, which this commits. Another process may have been quicker."""
    version = format_of(db)
    scripts = [f"from_{old}.sql" for old in range(version, FORMAT)] if version else ["schema.sql"]
    for script in scripts:
        # One by one, because executescript would end the transaction.
        for statement in Path(__file__).with_name(script).read_text("utf-8").split(";\n"):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {max(version, FORMAT)}")
    db.commit()
