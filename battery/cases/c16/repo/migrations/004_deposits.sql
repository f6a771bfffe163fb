ALTER TABLE tools ADD COLUMN deposit_pence INTEGER NOT NULL DEFAULT 0;

CREATE INDEX open_hires ON hires (tool_id) WHERE returned_at IS NULL;
