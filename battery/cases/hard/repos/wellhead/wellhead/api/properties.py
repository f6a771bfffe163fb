def show(db, account):
    row = db.execute("SELECT supply_class, supply_size FROM properties WHERE account_id = ?", [account]).fetchone()
    return {"supply_class": row[0], "supply_size": row[1]}
