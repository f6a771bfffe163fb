NOTICE = 90


def last_booking(depot):
    return depot.van_leaves - NOTICE - depot.minutes_ahead_of_utc


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"
