TICKS_PER_SECOND = 50
COUNTER_SIZE = 2**32


def elapsed(first, last):
    return ((last - first) % COUNTER_SIZE) // TICKS_PER_SECOND


def to_milliseconds(tick):
    return tick * 1000 // TICKS_PER_SECOND
