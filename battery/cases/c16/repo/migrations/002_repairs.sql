CREATE TABLE repairs (
    id INTEGER PRIMARY KEY,
    tool_id INTEGER NOT NULL REFERENCES tools (id),
    units INTEGER NOT NULL,
    spare_parts TEXT,
    finished_at TEXT
);

CREATE INDEX repairs_by_tool ON repairs (tool_id);
