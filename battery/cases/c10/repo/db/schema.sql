CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    frame_number TEXT NOT NULL,
    labour_minutes INTEGER NOT NULL CHECK (labour_minutes > 0),
    service_band TEXT,
    finished_on TEXT
);

CREATE INDEX jobs_by_frame ON jobs (frame_number);
