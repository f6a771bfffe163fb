from sqlite3 import Connection

from stores.bins import put, take
from stores.errors import StockError


def move(db: Connection, part: str, source: str, destination: str, count: int) -> None:
    """Move parts between two bins. If it raises StockError, nothing has changed."""
    if count < 1 or source == destination:
        raise StockError("Move at least one part, between two different bins.")
    with db:
        take(db, part, source, count)
        put(db, part, destination, count)
