from stores.errors import StockError
from stores.refills import note_level


def take(db, part, bin, count):
    sql = "UPDATE bins SET quantity = quantity - ? WHERE part = ? AND bin = ? AND quantity >= ?"
    if not db.execute(sql, [count, part, bin, count]).rowcount:
        raise StockError(f"Bin {bin} does not hold {count} of {part}.")
    note_level(db, part, bin)


def put(db, part, bin, count):
    sql = "UPDATE bins SET quantity = quantity + ? WHERE part = ? AND bin = ?"
    if not db.execute(sql, [count, part, bin]).rowcount:
        raise StockError(f"There is no bin {bin} for {part}.")
