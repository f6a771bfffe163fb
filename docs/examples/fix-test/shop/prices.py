def total(prices, percent_off=0):
    """What the shopper pays."""
    return sum(prices) - percent_off
