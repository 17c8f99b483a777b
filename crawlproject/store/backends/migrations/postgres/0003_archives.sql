ALTER TABLE jobs ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

CREATE TABLE archives (
    job    BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    series BIGINT NOT NULL,
    base   BIGINT NOT NULL,
    size   BIGINT
);
CREATE INDEX archives_by_series ON archives (series, job);
CREATE INDEX archives_by_base ON archives (base, size);

CREATE TABLE archive_parts (
    job    BIGINT NOT NULL REFERENCES archives ON DELETE CASCADE,
    name   TEXT COLLATE "C" NOT NULL,
    number BIGINT NOT NULL,
    packed BYTEA NOT NULL,
    PRIMARY KEY (job, name, number)
);

CREATE TABLE archive_bases (
    base   BIGINT NOT NULL,
    name   TEXT COLLATE "C" NOT NULL,
    number BIGINT NOT NULL,
    packed BYTEA NOT NULL,
    PRIMARY KEY (base, name, number)
);

CREATE TABLE archived_bodies (
    first_job  BIGINT NOT NULL,
    key        long_key NOT NULL,
    series     BIGINT NOT NULL,
    used_from  BIGINT NOT NULL,
    used_until BIGINT NOT NULL,
    spent      BIGINT NOT NULL
);
CREATE UNIQUE INDEX archived_bodies_pkey ON archived_bodies (first_job, indexable(key), series);
CREATE INDEX archived_bodies_by_series ON archived_bodies (series);
