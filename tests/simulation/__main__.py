import sys

from tests.simulation import auto, fixed

missed = auto.report(2000) + fixed.report(5000)
print("", *missed or ["Every target is met."], sep="\n")
sys.exit(1 if missed else 0)
