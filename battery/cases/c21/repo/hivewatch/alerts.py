SUDDEN_LOSS_KG = 1.5
CHILLED_CELSIUS = 30


def sudden_losses(readings):
    """Yield each reading that is much lighter than the one before it."""
    for index in range(1, len(readings)):
        if readings[index - 1].weight_kg - readings[index].weight_kg > SUDDEN_LOSS_KG:
            yield readings[index]


def chilled(readings):
    return [reading for reading in readings if reading.brood_celsius < CHILLED_CELSIUS]
