"""The provider counts in cents. So do the gateway's callers."""


def to_wire(amount):
    if amount != int(amount) or amount <= 0:
        raise ValueError(f"{amount} is not a positive, whole number of cents.")
    return int(amount)
