import csv


def load(db, lines):
    for row in csv.DictReader(lines):
        db.execute("REPLACE INTO properties VALUES (?, ?, ?)", [row["ACCT"], row["SCLS"], row["BORE"]])
