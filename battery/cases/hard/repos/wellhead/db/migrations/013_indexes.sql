CREATE INDEX bills_by_account ON bills (account_id, due_on);
CREATE INDEX reads_by_account ON meter_reads (account_id);
