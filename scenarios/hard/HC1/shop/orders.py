from dataclasses import dataclass


@dataclass(frozen=True)
class Order:
    id: int
    charge_id: str
    goods_cents: int
    delivery_cents: int
    days_late: int
