CREATE TABLE accounts (id integer PRIMARY KEY, capped integer NOT NULL DEFAULT 0);
CREATE TABLE residents (account_id integer NOT NULL, age integer, medical integer NOT NULL DEFAULT 0);
