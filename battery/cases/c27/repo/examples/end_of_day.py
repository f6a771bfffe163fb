"""Collect the day's outstanding authorisations."""

import time

from till.views import post_capture


def collect(sales):
    for sale in sales:
        status, body = post_capture(sale)
        if body.get("code") == "CAPTURE_PENDING":
            # Worth one more go.
            time.sleep(5)
            status, body = post_capture(sale)
        print(sale["authorisation"], status)
