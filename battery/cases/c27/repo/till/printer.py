import time

RETRIES = 3


def print_receipt(printer, text):
    """Retry while the printer wakes from standby."""
    for attempt in range(RETRIES):
        try:
            printer.write(text)
        except TimeoutError:
            time.sleep(attempt + 1)
        else:
            return True
    return False
