from wellhead.store.query import value


def listed(db, account):
    return value(db, "SELECT 1 FROM care WHERE account_id = ?", account) is not None


def capped(db, account):
    return bool(value(db, "SELECT capped FROM accounts WHERE id = ?", account))
