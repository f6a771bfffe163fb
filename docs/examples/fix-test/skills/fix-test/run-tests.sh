python3 -B -m unittest 2>&1 | tail -n 20
