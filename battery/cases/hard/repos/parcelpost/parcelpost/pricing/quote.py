from dataclasses import dataclass

from parcelpost.faults.requests import TooHeavy
from parcelpost.measure.weights import chargeable
from parcelpost.pricing.rates import price
from parcelpost.pricing.zones import zone_of


@dataclass(frozen=True)
class Quote:
    cents: int
    zone: int
    basis: int


def quote(parcel, postcode):
    if parcel.grams > 30_000:
        raise TooHeavy
    zone, basis = zone_of(postcode), chargeable(parcel)
    return Quote(price(zone, basis), zone, basis)
