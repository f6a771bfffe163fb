def cage_for(postcode):
    cage = int(postcode[:2]) % 8 + 1
    return cage, "north" if cage <= 4 else "south"
