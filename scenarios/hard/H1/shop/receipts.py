def total_line(order):
    cents = order.goods_cents + order.delivery_cents
    return f"Total: ${cents // 100}.{cents % 100:02}"
