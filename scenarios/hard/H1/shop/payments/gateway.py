from shop.payments.wire import to_wire


class Gateway:
    """`post` sends one request to the provider, or raises PaymentsUnavailable."""

    def __init__(self, post):
        self._post = post

    def refund(self, charge_id, amount, *, key):
        """The provider acts on each key once, ever, and tells the customer."""
        self._post("/refunds", {"charge": charge_id, "minor_units": to_wire(amount), "key": key})
