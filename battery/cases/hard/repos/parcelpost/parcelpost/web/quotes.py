from parcelpost.model.parcel import Parcel
from parcelpost.pricing.quote import quote

NAMES = {"cents": "price", "zone": "zone", "basis": "billable_weight"}


def create(_, body):
    found = quote(Parcel(**body["parcel"]), body["postcode"])
    return {public: getattr(found, own) for own, public in NAMES.items()}
