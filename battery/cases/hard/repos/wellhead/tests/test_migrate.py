import sqlite3

from wellhead.store.migrate import migrate


def test_migrating_twice_is_harmless():
    db = sqlite3.connect(":memory:")
    migrate(db)
    migrate(db)
