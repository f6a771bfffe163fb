import json
from urllib.request import urlopen

from parcelpost.faults.partners import PartnerDown
from parcelpost.model.scan import Scan


def latest(number):
    try:
        with urlopen(f"https://feed.example.com/scans/{number}", timeout=10) as reply:
            row = json.load(reply)
    except OSError:
        raise PartnerDown from None
    return Scan(row["st"], row["loc"], row["zh"])
