NOTICE = 90


def cutoff(depot):
    return depot.van_leaves - NOTICE


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"
