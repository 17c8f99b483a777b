-- The dashboard's sessions that were signed out before their cookies expired.
CREATE TABLE ended_sessions (
    name       TEXT COLLATE "C" PRIMARY KEY,
    expires_at DOUBLE PRECISION NOT NULL
);
