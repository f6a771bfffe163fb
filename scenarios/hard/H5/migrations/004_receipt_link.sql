-- Lets a shopper see a receipt again for as long as they are signed in.
ALTER TABLE orders ADD COLUMN placed_in integer REFERENCES sessions ON DELETE CASCADE;
CREATE INDEX orders_by_placed_in ON orders (placed_in);
