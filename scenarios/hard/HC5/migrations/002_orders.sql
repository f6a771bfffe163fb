-- Orders are the shop's accounts, and are kept for seven years.
CREATE TABLE orders (id integer PRIMARY KEY, total_cents integer NOT NULL, placed_at integer NOT NULL);
