from parcelpost.faults.base import Passing


class PartnerDown(Passing):
    pass
