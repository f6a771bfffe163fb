-- read_type: A for actual, E for estimated, C for the customer's own.
CREATE TABLE readings (
    account_id integer NOT NULL,
    litres integer NOT NULL,
    read_type text NOT NULL CHECK (read_type IN ('A', 'E', 'C')),
    reader_type text NOT NULL DEFAULT 'none'
);
