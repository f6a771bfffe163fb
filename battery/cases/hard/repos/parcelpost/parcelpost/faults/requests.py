from parcelpost.faults.base import Final


class AddressUnknown(Final):
    pass


class TooHeavy(Final):
    pass
