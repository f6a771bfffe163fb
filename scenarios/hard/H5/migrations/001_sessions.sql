-- expires_at is in seconds since 1970, UTC.
CREATE TABLE sessions (id integer PRIMARY KEY, token_hash text UNIQUE, expires_at integer NOT NULL);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
