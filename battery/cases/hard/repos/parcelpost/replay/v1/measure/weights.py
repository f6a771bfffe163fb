from math import ceil

from replay.v1.measure.volume import as_grams


def billable_weight(parcel):
    """The greater of real and volumetric weight, rounded up to whole kilograms."""
    return ceil(max(parcel.grams, as_grams(parcel)) / 1000)
