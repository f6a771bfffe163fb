import sqlite3
from pathlib import Path


def connect(path):
    db = sqlite3.connect(path)
    db.executescript(Path(__file__).with_name("schema.sql").read_text())
    return db
