"""Loads for the van planner."""

from math import ceil


def chargeable(parcels):
    """Whole kilograms that count against a van's limit, with a tenth added for cages."""
    return ceil(sum(parcel.grams for parcel in parcels) * 1.1 / 1000)
