from shop.orders import Order
from shop.payments.gateway import Gateway


def refund_late_delivery(gateway: Gateway, order: Order) -> None:
    """Give back the delivery charge of an order that came late. Repeating it changes nothing."""
    if order.days_late > 0 and order.delivery_cents > 0:
        gateway.refund(order.charge_id, order.delivery_cents, key=f"late-delivery-{order.id}")
