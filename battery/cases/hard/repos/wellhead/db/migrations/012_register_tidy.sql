DROP VIEW care;

CREATE VIEW care AS
SELECT account_id FROM residents WHERE medical AND age >= 75;
