from parcelpost.network.depots import DEPOTS
from parcelpost.network.times import clock, last_booking


def show(code, _):
    depot = DEPOTS[code]
    return {"depot": code, "cutoff": clock(last_booking(depot)), "counter_cutoff": clock(depot.counter_closes)}
