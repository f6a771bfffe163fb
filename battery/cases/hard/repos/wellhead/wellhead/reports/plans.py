from wellhead.store.money import arrears


def report(db, accounts):
    return [{"account": account, "plan_arrears": arrears(db, account)} for account in accounts]
