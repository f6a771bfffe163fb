CREATE VIEW care AS
SELECT account_id FROM residents WHERE medical OR age >= 75;
