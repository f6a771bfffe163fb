from sqlite3 import Connection

BATCH = 500

# sessions.purge
PURGE = """
    DELETE FROM sessions WHERE id IN (
        SELECT id FROM sessions WHERE expires_at < :now ORDER BY expires_at LIMIT :batch
    )
"""


def purge_sessions(db: Connection, now: int) -> int:
    """Delete up to BATCH sessions that expired before `now`, oldest first. Returns how many."""
    with db:
        return db.execute(PURGE, {"now": now, "batch": BATCH}).rowcount
