-- Rows are never edited by a change. `added` and `removed` hold the numbers of the changes that
-- brought a row and took it away, so undoing a change is two statements for each table.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    action TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    counts TEXT NOT NULL DEFAULT '{}',
    accuracy_before REAL,
    accuracy_after REAL,
    state TEXT NOT NULL DEFAULT 'undoable'
);

CREATE TABLE reject_shares (
    share REAL,  -- NULL: the method sets its own threshold
    added INTEGER NOT NULL,
    removed INTEGER
);

-- `label` and `id` have no type, so that SQLite keeps 7 and '7' as they come.
CREATE TABLE classes (
    number INTEGER NOT NULL,  -- survives a rename
    label NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);

CREATE TABLE examples (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    class INTEGER,  -- NULL: none of the classes
    digest INTEGER NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    id,
    time REAL NOT NULL,
    vector BLOB NOT NULL,
    item TEXT NOT NULL,  -- a text, or a picture's path or name
    form TEXT  -- NULL for a text, else how the picture was given
);
CREATE UNIQUE INDEX examples_by_digest ON examples (digest, coalesce(class, -1))
    WHERE removed IS NULL;
CREATE INDEX examples_by_class ON examples (class) WHERE removed IS NULL;
CREATE INDEX examples_added ON examples (added);
CREATE INDEX examples_removed ON examples (removed) WHERE removed IS NOT NULL;

CREATE TABLE pool (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL,
    unknown INTEGER NOT NULL,
    removed INTEGER,
    id,
    time REAL NOT NULL,
    vector BLOB NOT NULL,
    item TEXT NOT NULL,
    form TEXT
);
CREATE UNIQUE INDEX pool_by_digest ON pool (digest, coalesce(id, '')) WHERE removed IS NULL;
CREATE INDEX pool_by_verdict ON pool (unknown) WHERE removed IS NULL;
CREATE INDEX pool_by_time ON pool (time);
CREATE INDEX pool_removed ON pool (removed) WHERE removed IS NOT NULL;

CREATE TABLE pictures (
    digest INTEGER NOT NULL,
    form TEXT NOT NULL,
    file BLOB NOT NULL,
    UNIQUE (digest, form)
);
CREATE INDEX examples_by_picture ON examples (digest, form) WHERE form IS NOT NULL;
CREATE INDEX pool_by_picture ON pool (digest, form) WHERE form IS NOT NULL;
CREATE TRIGGER examples_let_go AFTER DELETE ON examples WHEN old.form IS NOT NULL BEGIN
    DELETE FROM pictures WHERE digest = old.digest AND form = old.form
    AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = old.digest AND form = old.form)
    AND NOT EXISTS (SELECT 1 FROM pool WHERE digest = old.digest AND form = old.form); END;
CREATE TRIGGER pool_let_go AFTER DELETE ON pool WHEN old.form IS NOT NULL BEGIN
    DELETE FROM pictures WHERE digest = old.digest AND form = old.form
    AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = old.digest AND form = old.form)
    AND NOT EXISTS (SELECT 1 FROM pool WHERE digest = old.digest AND form = old.form); END;

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name NOT NULL,
    keywords TEXT NOT NULL,  -- JSON
    new INTEGER NOT NULL,
    nearest INTEGER,  -- a class's number
    removed INTEGER
);

CREATE TABLE members (
    pooled INTEGER PRIMARY KEY REFERENCES pool ON DELETE CASCADE,
    proposal INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    rank INTEGER NOT NULL
);
CREATE INDEX members_by_proposal ON members (proposal, rank);

CREATE TABLE traffic (
    day TEXT PRIMARY KEY,
    items INTEGER NOT NULL,
    unknown INTEGER NOT NULL
);

CREATE TABLE learned (
    name TEXT PRIMARY KEY,
    checksum INTEGER NOT NULL,  -- CRC-32
    array BLOB NOT NULL  -- NumPy's .npy format
);

-- With keep_examples=False, all that is left of the examples.
CREATE TABLE sums (name TEXT PRIMARY KEY, checksum INTEGER NOT NULL, array BLOB NOT NULL);

-- What the encoder "filters" learned from the first pictures.
CREATE TABLE filters (name TEXT PRIMARY KEY, checksum INTEGER NOT NULL, array BLOB NOT NULL);

-- With a method that trains a network: its weights, and the class of each of its outputs.
CREATE TABLE networks (
    part TEXT NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    name TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    array BLOB NOT NULL
);
