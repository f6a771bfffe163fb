from replay.v1.faults.requests import AddressUnknown

# The first digit of a postcode is a good hint of the zone; islands are the exception.
ZONE_HINTS = {"1": 1, "2": 1, "3": 2, "4": 2, "5": 3}
ISLANDS = {"2890", "2891"}


def zone_of(postcode):
    if postcode[:1] not in ZONE_HINTS:
        raise AddressUnknown
    return 3 if postcode in ISLANDS else ZONE_HINTS[postcode[0]]
