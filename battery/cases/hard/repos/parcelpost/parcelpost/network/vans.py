from parcelpost.pricing.weights import chargeable

LIMIT_KG = 900


def fits(parcels):
    return chargeable(parcels) <= LIMIT_KG
