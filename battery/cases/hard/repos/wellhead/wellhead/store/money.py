from wellhead.store.query import value


def owed(db, account):
    return value(db, "SELECT sum(pence - paid_pence) FROM bills WHERE account_id = ?", account) or 0


def late(db, account):
    return value(db, "SELECT amount FROM overdue WHERE account_id = ?", account) or 0


def arrears(db, account):
    return value(db, "SELECT amount FROM plan_arrears WHERE account_id = ?", account) or 0
