from dataclasses import dataclass


@dataclass(frozen=True)
class Depot:
    """Times are minutes after the depot's own midnight."""

    van_leaves: int
    counter_closes: int
    minutes_ahead_of_utc: int


DEPOTS = {"east": Depot(17 * 60, 18 * 60, 180), "west": Depot(16 * 60, 18 * 60, 120)}
