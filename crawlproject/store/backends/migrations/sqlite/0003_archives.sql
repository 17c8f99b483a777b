-- It rises when the job is archived, and when it is taken out of its archive or about to be changed.
ALTER TABLE jobs ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- The old recrawls whose rows are no longer in the usual tables. Like jobs form a series, named after its first.
CREATE TABLE archives (
    job    INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    series INTEGER NOT NULL,
    base   INTEGER NOT NULL,
    -- The bytes of its rows, without bodies. Null if the base was made from it.
    size   INTEGER
);

CREATE INDEX archives_by_series ON archives (series, job);
CREATE INDEX archives_by_base ON archives (base, size);

-- A batch of a table's rows, compressed with the base's part of the same name and number as the dictionary.
CREATE TABLE archive_parts (
    job    INTEGER NOT NULL REFERENCES archives ON DELETE CASCADE,
    name   TEXT NOT NULL,
    number INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (job, name, number)
);

-- The rows of one job, compressed by themselves. They go with the last archive that has them as its base.
CREATE TABLE archive_bases (
    base   INTEGER NOT NULL,
    name   TEXT NOT NULL,
    number INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (base, name, number)
);

-- The rows of bodies that the archives of a series need, from one job's number to another's.
CREATE TABLE archived_bodies (
    first_job  INTEGER NOT NULL,
    key        TEXT NOT NULL,
    series     INTEGER NOT NULL,
    used_from  INTEGER NOT NULL,
    used_until INTEGER NOT NULL,
    -- The bytes that were spent on large deltas against it.
    spent      INTEGER NOT NULL,
    PRIMARY KEY (first_job, key, series)
) WITHOUT ROWID;

CREATE INDEX archived_bodies_by_series ON archived_bodies (series);
