from wellhead.store.reads import history

KEYS = ("litres", "read_type", "reader_type")


def index(db, account):
    return [dict(zip(KEYS, row)) for row in history(db, account)]
