from wellhead.store import money, people

FIELDS = {
    "balance": money.owed,
    "arrears": money.late,
    "protected": people.listed,
    "protected_tariff": people.capped,
}


def show(db, account):
    return {name: read(db, account) for name, read in FIELDS.items()}
