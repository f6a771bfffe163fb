from kiosk.db import connect
from kiosk.jobs.purge_sessions import BATCH, purge_sessions


def db_with(*expiries):
    db = connect(":memory:")
    with db:
        db.executemany("INSERT INTO sessions (expires_at) VALUES (?)", [[each] for each in expiries])
    return db


def left(db):
    return [expiry for (expiry,) in db.execute("SELECT expires_at FROM sessions ORDER BY expires_at")]


def test_only_expired_sessions_are_deleted():
    db = db_with(99, 100, 101)
    purge_sessions(db, now=100)
    assert left(db) == [100, 101]


def test_one_run_deletes_one_batch_oldest_first():
    db = db_with(*range(BATCH + 1))
    assert (purge_sessions(db, now=10_000), left(db)) == (BATCH, [BATCH])


def test_a_run_with_nothing_to_do_returns_zero():
    assert purge_sessions(db_with(), now=100) == 0
