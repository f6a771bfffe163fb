"""The provider counts in cents. The gateway's callers count in dollars."""


def to_wire(amount):
    if amount <= 0:
        raise ValueError(f"{amount} is not a positive number of dollars.")
    return round(amount * 100)
