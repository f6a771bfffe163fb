CREATE TABLE bills (
    id integer PRIMARY KEY,
    account_id integer NOT NULL,
    pence integer NOT NULL,
    paid_pence integer NOT NULL DEFAULT 0,
    due_on text NOT NULL
);
