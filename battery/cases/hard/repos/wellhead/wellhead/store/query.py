def value(db, sql, *params):
    row = db.execute(sql, params).fetchone()
    return row[0] if row else None
