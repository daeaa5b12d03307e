-- Rows are never edited by a change. `added` and `removed` hold the numbers of the changes that
-- brought a row and took it away, so undoing a change is two statements for each table.
-- `label` and `id` have no type, so that SQLite keeps 7 and '7' as they come.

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
    state TEXT NOT NULL DEFAULT 'undoable',
    effect TEXT  -- JSON: on the checks or the pool
);

-- When the model answers: JSON.
CREATE TABLE policies (policy TEXT NOT NULL, added INTEGER NOT NULL, removed INTEGER);

CREATE TABLE classes (
    number INTEGER NOT NULL,  -- survives a rename, and is never given twice
    label NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    description TEXT  -- NULL unless the class was described, and so needs no example
);

CREATE TABLE merges (
    source INTEGER NOT NULL, target INTEGER NOT NULL, added INTEGER NOT NULL, removed INTEGER
);

CREATE TABLE examples (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    class INTEGER,  -- NULL: none of the classes
    digest INTEGER NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    time REAL NOT NULL,
    vector BLOB NOT NULL,
    item TEXT NOT NULL,  -- a text, or a picture's path or name
    form TEXT,  -- NULL for a text, else how the picture was given
    record TEXT,  -- JSON: a record as it was given. `item` then has its values.
    reading TEXT,  -- what was read, unless that is all of a text; for a record, JSON by field
    field_vectors BLOB
);
CREATE UNIQUE INDEX examples_by_digest ON examples (digest, coalesce(class, -1))
    WHERE removed IS NULL;
CREATE INDEX examples_by_class ON examples (class) WHERE removed IS NULL;
CREATE INDEX examples_added ON examples (added);
CREATE INDEX examples_removed ON examples (removed) WHERE removed IS NOT NULL;

-- The caller's ids of each example. Ids are compared as text.
CREATE TABLE ids (
    example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
    id NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);
CREATE UNIQUE INDEX ids_by_example ON ids (example, CAST(id AS TEXT), coalesce(removed, 0));
CREATE INDEX ids_added ON ids (added);
CREATE INDEX ids_removed ON ids (removed) WHERE removed IS NOT NULL;

CREATE TABLE checks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    label,  -- NULL: none of the classes. It may name a class that the model lacks.
    digest INTEGER NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    id,
    time REAL NOT NULL,
    vector BLOB NOT NULL,
    item TEXT NOT NULL,
    form TEXT,
    record TEXT,
    reading TEXT,
    field_vectors BLOB
);
CREATE INDEX checks_by_digest ON checks (digest);

CREATE TABLE pool (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL,
    unknown INTEGER NOT NULL,  -- as of the last discovery
    removed INTEGER,
    id,
    time REAL NOT NULL,
    vector BLOB NOT NULL,
    item TEXT NOT NULL,
    form TEXT,
    record TEXT,
    reading TEXT,
    field_vectors BLOB,
    -- What was predicted when it was collected:
    answers TEXT,  -- JSON: the numbers of the classes that it was given
    best INTEGER,  -- a class's number
    confidence REAL,
    revision TEXT
);
CREATE UNIQUE INDEX pool_by_digest ON pool (digest, coalesce(CAST(id AS TEXT), ''))
    WHERE removed IS NULL;
CREATE INDEX pool_by_verdict ON pool (unknown) WHERE removed IS NULL;
CREATE INDEX pool_by_time ON pool (time);
CREATE INDEX pool_removed ON pool (removed) WHERE removed IS NOT NULL;

-- How many live rows the pool has, since counting them would slow every write.
CREATE TABLE pool_sizes (unknown INTEGER PRIMARY KEY, items INTEGER NOT NULL);
INSERT INTO pool_sizes SELECT value,
    (SELECT count(*) FROM pool WHERE removed IS NULL AND unknown = value)
    FROM json_each('[0, 1]');
CREATE TRIGGER pool_grows AFTER INSERT ON pool BEGIN
    UPDATE pool_sizes SET items = items + 1 WHERE unknown = new.unknown; END;
CREATE TRIGGER pool_shrinks AFTER DELETE ON pool WHEN old.removed IS NULL BEGIN
    UPDATE pool_sizes SET items = items - 1 WHERE unknown = old.unknown; END;
CREATE TRIGGER pool_moves AFTER UPDATE OF unknown, removed ON pool BEGIN
    UPDATE pool_sizes SET items = items + (new.removed IS NULL AND unknown = new.unknown)
        - (old.removed IS NULL AND unknown = old.unknown); END;

-- The pooled items that came among many near-copies. They are the first to make way.
CREATE TABLE floods (flooded INTEGER PRIMARY KEY REFERENCES pool ON DELETE CASCADE);

CREATE TABLE pictures (
    digest INTEGER NOT NULL,
    form TEXT NOT NULL,
    file BLOB NOT NULL,
    UNIQUE (digest, form)
);
CREATE INDEX examples_by_picture ON examples (digest, form) WHERE form IS NOT NULL;
CREATE INDEX pool_by_picture ON pool (digest, form) WHERE form IS NOT NULL;
CREATE VIEW unused_pictures AS SELECT digest, form FROM pictures AS p
    WHERE NOT EXISTS (SELECT 1 FROM examples WHERE digest = p.digest AND form = p.form)
    AND NOT EXISTS (SELECT 1 FROM checks WHERE digest = p.digest AND form = p.form)
    AND NOT EXISTS (SELECT 1 FROM pool WHERE digest = p.digest AND form = p.form);
CREATE TRIGGER examples_let_go AFTER DELETE ON examples WHEN old.form IS NOT NULL BEGIN
    DELETE FROM pictures WHERE digest = old.digest
    AND form IN (SELECT form FROM unused_pictures WHERE digest = old.digest); END;
CREATE TRIGGER checks_let_go AFTER DELETE ON checks WHEN old.form IS NOT NULL BEGIN
    DELETE FROM pictures WHERE digest = old.digest
    AND form IN (SELECT form FROM unused_pictures WHERE digest = old.digest); END;
CREATE TRIGGER pool_let_go AFTER DELETE ON pool WHEN old.form IS NOT NULL BEGIN
    DELETE FROM pictures WHERE digest = old.digest
    AND form IN (SELECT form FROM unused_pictures WHERE digest = old.digest); END;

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
    day TEXT NOT NULL,
    best INTEGER NOT NULL,  -- a class's number, or 0
    items INTEGER NOT NULL,
    unknown INTEGER NOT NULL,
    answers INTEGER NOT NULL,  -- items that were given this class, best or not
    confidence REAL NOT NULL,  -- the sum over the answers
    PRIMARY KEY (day, best)
);

-- A hash of the id and digest of each of the latest items in `traffic`, so that none counts twice.
CREATE TABLE counted (number INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE);

CREATE TABLE arrays (
    part TEXT NOT NULL,
    added INTEGER NOT NULL,  -- 0 in a part that undo does not restore
    removed INTEGER,
    name TEXT NOT NULL,
    checksum INTEGER NOT NULL,  -- CRC-32
    array BLOB NOT NULL  -- NumPy's .npy format
);
CREATE INDEX arrays_by_part ON arrays (part, name);
