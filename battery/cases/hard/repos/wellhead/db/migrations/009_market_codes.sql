CREATE TABLE meter_reads (
    account_id integer NOT NULL,
    litres integer NOT NULL,
    origin text NOT NULL CHECK (origin IN ('VIS', 'EST', 'OWN')),
    reader_type text NOT NULL DEFAULT 'none'
);
INSERT INTO meter_reads
SELECT account_id, litres, CASE read_type WHEN 'A' THEN 'VIS' WHEN 'E' THEN 'EST' ELSE 'OWN' END, reader_type
FROM readings;
DROP TABLE readings;
