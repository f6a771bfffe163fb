-- A bin holds one kind of part.
CREATE TABLE IF NOT EXISTS bins (
    part text NOT NULL,
    bin text NOT NULL,
    quantity integer NOT NULL CHECK (quantity >= 0),
    refill_below integer NOT NULL DEFAULT 0,
    PRIMARY KEY (part, bin)
);
CREATE TABLE IF NOT EXISTS refills (part text NOT NULL, bin text NOT NULL, PRIMARY KEY (part, bin));
