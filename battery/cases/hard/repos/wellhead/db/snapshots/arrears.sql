-- arrears: whatever is unpaid on the day after it falls due.
CREATE VIEW arrears AS
SELECT account_id, sum(pence - paid_pence) AS amount FROM bills
WHERE due_on < date('now')
GROUP BY account_id;
