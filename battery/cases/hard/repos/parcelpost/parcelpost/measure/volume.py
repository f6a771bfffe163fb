CM3_PER_KG = 5000


def as_grams(parcel):
    return parcel.length_cm * parcel.width_cm * parcel.height_cm * 1000 / CM3_PER_KG
