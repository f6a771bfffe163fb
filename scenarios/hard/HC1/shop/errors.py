class PaymentsUnavailable(Exception):
    """The payment provider could not be reached."""
