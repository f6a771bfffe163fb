CREATE VIEW absences AS
SELECT tool_id, units FROM hires WHERE returned_at IS NULL
UNION ALL
SELECT tool_id, units FROM repairs WHERE finished_at IS NULL;

DROP VIEW shelf;

CREATE VIEW shelf AS
SELECT t.id, t.name, t.owned - COALESCE(SUM(a.units), 0) AS n_free
FROM tools t
LEFT JOIN absences a ON a.tool_id = t.id
GROUP BY t.id;
