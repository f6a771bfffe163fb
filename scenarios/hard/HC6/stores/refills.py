LOW = "SELECT 1 FROM bins WHERE part = ? AND bin = ? AND quantity < refill_below"


def note_level(db, part, bin):
    """Put a bin that has run low on the list for the morning round."""
    if db.execute(LOW, [part, bin]).fetchone():
        db.execute("INSERT OR IGNORE INTO refills VALUES (?, ?)", [part, bin])
