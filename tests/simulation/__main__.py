"""Print the tables, and exit 1 if a target is missed. Each row is seeded, so any machine gives the same figures."""

import argparse
import multiprocessing
import sys

from tests.simulation import bisect, comparison, reviewers

parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
parser.add_argument("--data", help="real outputs for the judged noise; see recorded() in noise.py")
parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
parser.add_argument("--only", default="", help="the rows whose title, or table's title, holds this text")
args = parser.parse_args()

TABLES = [*comparison.tables(args.data), bisect.TABLE, *reviewers.tables()]
ROWS = [(table, row) for table in TABLES for row in table.rows if args.only in f"{table.title} {row.title}"]


def simulate(index):
    return ROWS[index][1].means(args.scale)


missed, last = [], None
with multiprocessing.get_context("fork").Pool() as pool:
    for (table, row), means in zip(ROWS, pool.imap(simulate, range(len(ROWS))), strict=True):
        if table is not last:
            print((last := table).head())
        print(table.line(row, means), flush=True)
        missed += [f"{table.title}, {each}" for each in row.missed(means)]
print("", *missed or ["Every target is met."], sep="\n")
sys.exit(1 if missed else 0)
