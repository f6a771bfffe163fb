ALTER TABLE products ADD COLUMN in_stock integer NOT NULL DEFAULT 0;
