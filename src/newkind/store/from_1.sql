-- Format 1 to format 2.

ALTER TABLE changes ADD COLUMN effect TEXT;
ALTER TABLE classes ADD COLUMN description TEXT;
CREATE TABLE merges (
    source INTEGER NOT NULL, target INTEGER NOT NULL, added INTEGER NOT NULL, removed INTEGER
);

CREATE TABLE policies (policy TEXT NOT NULL, added INTEGER NOT NULL, removed INTEGER);
INSERT INTO policies SELECT json_object('reject_share', share), added, removed FROM reject_shares;
DROP TABLE reject_shares;

CREATE TABLE ids (
    example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
    id NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER
);
INSERT INTO ids SELECT number, id, added, NULL FROM examples WHERE id IS NOT NULL;
CREATE UNIQUE INDEX ids_by_example ON ids (example, CAST(id AS TEXT), coalesce(removed, 0));
CREATE INDEX ids_added ON ids (added);
CREATE INDEX ids_removed ON ids (removed) WHERE removed IS NOT NULL;
ALTER TABLE examples DROP COLUMN id;
ALTER TABLE examples ADD COLUMN record TEXT;
ALTER TABLE examples ADD COLUMN reading TEXT;
ALTER TABLE examples ADD COLUMN field_vectors BLOB;
ALTER TABLE pool ADD COLUMN record TEXT;
ALTER TABLE pool ADD COLUMN reading TEXT;
ALTER TABLE pool ADD COLUMN field_vectors BLOB;

CREATE TABLE checks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    label,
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

ALTER TABLE pool ADD COLUMN answers TEXT;
ALTER TABLE pool ADD COLUMN best INTEGER;
ALTER TABLE pool ADD COLUMN confidence REAL;
ALTER TABLE pool ADD COLUMN revision TEXT;
DELETE FROM pool WHERE removed IS NULL AND number NOT IN
    (SELECT min(number) FROM pool WHERE removed IS NULL GROUP BY digest, CAST(id AS TEXT));
DROP INDEX pool_by_digest;
CREATE UNIQUE INDEX pool_by_digest ON pool (digest, coalesce(CAST(id AS TEXT), ''))
    WHERE removed IS NULL;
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
CREATE TABLE floods (flooded INTEGER PRIMARY KEY REFERENCES pool ON DELETE CASCADE);

DROP TRIGGER examples_let_go;
DROP TRIGGER pool_let_go;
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

ALTER TABLE traffic RENAME TO former;
CREATE TABLE traffic (
    day TEXT NOT NULL,
    best INTEGER NOT NULL,
    items INTEGER NOT NULL,
    unknown INTEGER NOT NULL,
    answers INTEGER NOT NULL,
    confidence REAL NOT NULL,
    PRIMARY KEY (day, best)
);
INSERT INTO traffic SELECT day, 0, items, unknown, 0, 0 FROM former;
DROP TABLE former;
CREATE TABLE counted (number INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE);

ALTER TABLE networks RENAME TO arrays;
CREATE INDEX arrays_by_part ON arrays (part, name);
UPDATE arrays SET part = 'outputs' WHERE part = 'roster';
INSERT INTO arrays SELECT 'sums', 0, NULL, * FROM sums;
INSERT INTO arrays SELECT 'encoder', 0, NULL, * FROM filters;
-- The fit follows from the examples or the sums, and is made again by the present rules.
DROP TABLE learned;
DROP TABLE sums;
DROP TABLE filters;

UPDATE proposals SET removed = (SELECT max(number) FROM changes) WHERE removed IS NULL AND NOT new
    AND nearest NOT IN (SELECT number FROM classes WHERE removed IS NULL);
UPDATE proposals SET name = '' WHERE NOT new;

-- Vectors did not yet mark what the encoder could not read, which is never ASCII.
INSERT INTO settings SELECT 'unmended', 'true' WHERE EXISTS (
    SELECT 1 FROM (SELECT item, form FROM examples UNION ALL SELECT item, form FROM pool)
    WHERE form IS NULL AND length(item) < length(CAST(item AS BLOB))
);

-- A date such as 20260131 was taken for seconds, and the end of 9999 cannot be given back.
UPDATE examples SET time = coalesce(strftime('%s', printf('%d-%02d-%02d', time / 10000,
    time / 100 % 100, time % 100)), time)
    WHERE time BETWEEN 19700101 AND 21000101 AND time = round(time);
UPDATE examples SET time = 253402214400 WHERE time > 253402214400;
UPDATE pool SET time = coalesce(strftime('%s', printf('%d-%02d-%02d', time / 10000,
    time / 100 % 100, time % 100)), time)
    WHERE time BETWEEN 19700101 AND 21000101 AND time = round(time);
UPDATE pool SET time = 253402214400 WHERE time > 253402214400;
