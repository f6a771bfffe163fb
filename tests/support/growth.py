"""A seeded search for text that makes a parser crash, or take time that grows faster than the text.

Each text is a head, a unit repeated many times, and a tail, all drawn from the parser's own syntax. Small sizes
only pick out suspects. A suspect fails when a very large text uses many times the CPU that linear growth
would need, so a busy machine cannot fail a test. `make fuzz` searches for longer, from another seed.
"""

import gc
import os
import random
import signal
import time
from contextlib import contextmanager, suppress
from itertools import chain

import pytest

from agenteval.core.errors import AgentevalError

SEED = os.environ.get("FUZZ_SEED", "0")
SMALL, MEDIUM, LARGE = 1000, 4000, 200_000  # characters
COMMON = [" ", "\n", "a", "1", "\t"]
MARKDOWN = [
    *"*_`[]()<>#-|\\:&!",
    "**",
    "```",
    "<!--",
    "-->",
    "- ",
    "> ",
    "1. ",
    "## ",
    "---\n",
    "\n\n",
    "    ",
]
tried = 0  # texts, for `make fuzz` to report


class _OutOfTime(BaseException):
    pass


def assert_linear(parse, pieces, *, within=("{}",), shapes=100, refusals=(), known=()):
    """`within` are documents with `{}` where the text goes. Only our own errors and `refusals` may be raised.

    `known` are further texts to try, each as its head, unit and tail.
    """

    global tried

    def seconds(shape, size, limit):
        frame, head, unit, tail = shape
        text = frame.replace("{}", head + unit * (size // len(unit)) + tail)
        try:
            with _cpu_limit(limit), suppress(AgentevalError, *refusals):
                started = time.thread_time()
                parse(text)
        except _OutOfTime:
            pytest.fail(
                f"It does not end on {head!r} + {unit!r} * {size // len(unit)} + {tail!r} in {frame!r}", False
            )
        except Exception as error:
            error.add_note(f"The text was {head!r} + {unit!r} * {size // len(unit)} + {tail!r} in {frame!r}")
            raise
        return time.thread_time() - started

    seconds((within[0], "", "a", ""), 1, 60)  # imports and caches
    for shape in chain(((within[0], *each) for each in known), _shapes([*pieces], within, shapes)):
        tried += 1
        if (medium := seconds(shape, MEDIUM, 20)) <= 0.002:
            continue
        small = seconds(shape, SMALL, 10)
        # A large text is slow, so a suspect is timed twice: noise only ever adds time.
        if medium > (linear := small * 2 * MEDIUM / SMALL) and seconds(shape, MEDIUM, 20) > linear:
            seconds(shape, LARGE, max(3, min(small * 8 * LARGE / SMALL, 20)))


def assert_ends(work, seconds=20):
    """For one known input, so large that a super-linear `work` would take minutes. Returns its result."""
    try:
        with _cpu_limit(seconds):
            return work()
    except _OutOfTime:
        pytest.fail(f"It did not end within {seconds} s of CPU", False)


def _shapes(pieces, frames, count):
    draw = random.Random(SEED)
    searching = float(os.environ.get("FUZZ_SECONDS", 0))
    until = time.monotonic() + searching * count / 100
    if not searching:
        count //= 4  # the same few texts every time. The search is `make fuzz`

    def some(least, most):
        groups = draw.choices([pieces, COMMON], [3, 1], k=draw.randint(least, most))
        return "".join(map(draw.choice, groups))

    for piece in pieces:
        yield draw.choice(frames), "", piece, "x"
        yield draw.choice(frames), piece, " ", "x"
    while (count := count - 1) >= 0 or time.monotonic() < until:
        yield draw.choice(frames), some(0, 3), some(1, 3), some(0, 2)


@contextmanager
def _cpu_limit(seconds):
    def stop(*_):
        raise _OutOfTime

    before, collecting = signal.signal(signal.SIGVTALRM, stop), gc.isenabled()
    gc.disable()  # a collection's cost depends on what other tests left behind
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
        if collecting:
            gc.enable()
