DROP VIEW overdue;

CREATE VIEW overdue AS
SELECT account_id, sum(pence - paid_pence) AS amount FROM bills
WHERE due_on < date('now', '-28 days') AND NOT disputed
GROUP BY account_id;
