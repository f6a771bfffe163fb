from pathlib import Path

FOLDER = Path(__file__).parents[2] / "db" / "migrations"


def migrate(db):
    (done,) = db.execute("PRAGMA user_version").fetchone()
    for number, file in enumerate(sorted(FOLDER.glob("*.sql"))[done:], done + 1):
        db.executescript(f"{file.read_text()}\nPRAGMA user_version = {number};")
