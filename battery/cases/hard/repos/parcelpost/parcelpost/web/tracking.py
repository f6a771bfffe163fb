from parcelpost.partners.feed import latest


def show(number, _):
    scan = latest(number)
    return {"status": scan.status, "place": scan.place, "zone_hint": scan.extra}
