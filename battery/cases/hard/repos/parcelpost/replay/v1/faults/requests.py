from replay.v1.faults.base import Final


class AddressUnknown(Final):
    pass


class TooHeavy(Final):
    pass
