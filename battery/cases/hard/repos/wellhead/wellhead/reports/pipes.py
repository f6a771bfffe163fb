BAR = {"C": 9, "D": 12, "E": 15}


def too_weak(db, pressure):
    rows = db.execute("SELECT account_id, supply_pipe_class FROM pipes")
    return [account for account, rating in rows if BAR[rating] < pressure]
