import pytest

from stores.db import connect
from stores.errors import StockError
from stores.services.move import move


@pytest.fixture
def db():
    db = connect(":memory:")
    with db:
        db.execute("INSERT INTO bins (part, bin, quantity) VALUES ('bolt', 'A', 10), ('bolt', 'B', 0)")
    return db


def levels(db):
    return dict(db.execute("SELECT bin, quantity FROM bins"))


def test_parts_leave_one_bin_and_reach_the_other(db):
    move(db, "bolt", "A", "B", 4)
    assert levels(db) == {"A": 6, "B": 4}


def test_an_unknown_destination_changes_nothing(db):
    with pytest.raises(StockError, match="no bin Z"):
        move(db, "bolt", "A", "Z", 4)
    assert levels(db) == {"A": 10, "B": 0}


@pytest.mark.parametrize(("destination", "count"), [("B", 11), ("B", 0), ("B", -1), ("A", 1)])
def test_an_impossible_move_is_refused(db, destination, count):
    with pytest.raises(StockError):
        move(db, "bolt", "A", destination, count)
    assert levels(db) == {"A": 10, "B": 0}
