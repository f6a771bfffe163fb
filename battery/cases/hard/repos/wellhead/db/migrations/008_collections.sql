DROP VIEW arrears;

CREATE VIEW overdue AS
SELECT account_id, sum(pence - paid_pence) AS amount FROM bills
WHERE due_on < date('now', '-14 days')
GROUP BY account_id;
