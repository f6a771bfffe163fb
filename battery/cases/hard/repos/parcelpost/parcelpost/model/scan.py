from dataclasses import dataclass


@dataclass(frozen=True)
class Scan:
    status: str
    place: str
    extra: str
