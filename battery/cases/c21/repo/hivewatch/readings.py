from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Reading:
    hive_id: str
    taken_at: str
    weight_kg: float
    brood_celsius: float
    index: int | None


def latest(readings, hive_id):
    own = [reading for reading in readings if reading.hive_id == hive_id]
    return asdict(max(own, key=lambda reading: reading.taken_at)) if own else None
