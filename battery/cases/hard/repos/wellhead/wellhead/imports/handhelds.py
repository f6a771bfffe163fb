"""The handhelds' own file, whose reading_type is N for a normal visit and F for a final one."""

import csv


def load(db, lines):
    for row in csv.DictReader(lines):
        if row["reading_type"] in ("N", "F"):
            db.execute("INSERT INTO meter_reads VALUES (?, ?, 'VIS', 'handheld')", [row["account"], row["litres"]])
