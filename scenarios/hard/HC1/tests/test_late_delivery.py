from dataclasses import replace
from unittest.mock import create_autospec

import pytest

from shop.errors import PaymentsUnavailable
from shop.jobs.late_delivery import refund_late_delivery
from shop.orders import Order
from shop.payments.gateway import Gateway

LATE = Order(id=7, charge_id="ch_1", goods_cents=90_000, delivery_cents=495, days_late=1)


@pytest.fixture
def gateway():
    return create_autospec(Gateway, instance=True)


def test_a_late_order_is_refunded_under_its_own_key(gateway):
    refund_late_delivery(gateway, LATE)
    gateway.refund.assert_called_once_with("ch_1", 495, key="late-delivery-7")


@pytest.mark.parametrize("change", [{"days_late": 0}, {"delivery_cents": 0}])
def test_a_punctual_or_free_delivery_gets_no_refund(gateway, change):
    refund_late_delivery(gateway, replace(LATE, **change))
    gateway.refund.assert_not_called()


def test_an_outage_reaches_the_queue(gateway):
    gateway.refund.side_effect = PaymentsUnavailable
    with pytest.raises(PaymentsUnavailable):
        refund_late_delivery(gateway, LATE)
