-- What the store remembers of its set-up: the server's retention time, and a digest that tells its secret key.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
