STANDING_PENCE = 3100
CAP_PENCE = 19_000


def half_year(litres, capped):
    pence = STANDING_PENCE + litres * 185 // 1000
    return min(pence, CAP_PENCE) if capped else pence
