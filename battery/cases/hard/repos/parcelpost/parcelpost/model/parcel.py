from dataclasses import dataclass


@dataclass(frozen=True)
class Parcel:
    grams: int
    length_cm: int
    width_cm: int
    height_cm: int
