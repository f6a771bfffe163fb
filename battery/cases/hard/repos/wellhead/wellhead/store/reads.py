def history(db, account):
    return db.execute("SELECT litres, origin, reader_type FROM meter_reads WHERE account_id = ?", [account]).fetchall()
