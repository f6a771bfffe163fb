from stores.bins import take
from stores.errors import StockError


def issue(db, part, bin, count):
    if count < 1:
        raise StockError("Issue at least one.")
    with db:
        take(db, part, bin, count)
