CREATE TABLE instalments (account_id integer NOT NULL, pence integer NOT NULL, missed integer NOT NULL DEFAULT 0);

CREATE VIEW plan_arrears AS
SELECT account_id, sum(pence) AS amount FROM instalments WHERE missed GROUP BY account_id;
