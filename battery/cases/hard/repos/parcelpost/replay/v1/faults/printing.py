from replay.v1.faults.base import Final


class LabelPending(Final):
    """LABEL_PENDING: the order has not been paid for. Asking again does not help."""
