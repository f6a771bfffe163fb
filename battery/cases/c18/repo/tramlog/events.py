from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    ARRIVED = "A"
    DEPARTED = "D"
    DOOR_OPENED = "O"
    DOOR_CLOSED = "C"
    STEP_IN = "I"
    STEP_OUT = "U"


class Event(NamedTuple):
    tick: int
    kind: Kind


def parse(line):
    tick, letter = line.split()
    return Event(int(tick, 16), Kind(letter))
