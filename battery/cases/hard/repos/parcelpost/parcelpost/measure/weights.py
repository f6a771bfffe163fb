from math import ceil

from parcelpost.measure.volume import as_grams

STEP = 500


def chargeable(parcel):
    return ceil(max(parcel.grams, as_grams(parcel)) / STEP) * STEP
