import time
from datetime import UTC, datetime, timedelta

POLL_SECONDS = 30


def abandoned(bench, now):
    return now - bench.last_keystroke > timedelta(minutes=bench.patience)


def run(benches):
    while True:
        now = datetime.now(UTC)
        for bench in benches:
            if bench.running and abandoned(bench, now):
                bench.stop()
        time.sleep(POLL_SECONDS)
