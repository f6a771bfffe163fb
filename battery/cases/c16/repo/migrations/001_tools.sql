CREATE TABLE tools (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    owned INTEGER NOT NULL
);

CREATE TABLE hires (
    id INTEGER PRIMARY KEY,
    tool_id INTEGER NOT NULL REFERENCES tools (id),
    units INTEGER NOT NULL,
    returned_at TEXT
);

CREATE VIEW shelf AS
SELECT t.id, t.name,
       t.owned - (SELECT COALESCE(SUM(units), 0) FROM hires
                  WHERE tool_id = t.id AND returned_at IS NULL) AS n_free
FROM tools t;
