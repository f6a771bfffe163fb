import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def connect(path):
    db = sqlite3.connect(path)
    db.execute("PRAGMA foreign_keys = ON")
    (done,) = db.execute("PRAGMA user_version").fetchone()
    for number, file in enumerate(sorted(MIGRATIONS.glob("*.sql"))[done:], done + 1):
        db.executescript(f"BEGIN; {file.read_text()} PRAGMA user_version = {number}; COMMIT;")
    return db
