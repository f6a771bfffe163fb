BASE = {1: 390, 2: 590, 3: 820}
PER_STEP = {1: 20, 2: 35, 3: 60}


def price(zone, basis):
    return BASE[zone] + PER_STEP[zone] * basis
