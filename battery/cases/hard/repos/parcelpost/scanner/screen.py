from scanner.cages import cage_for


def lines(number, postcode):
    cage, wall = cage_for(postcode)
    return {"number": number, "zone_hint_text": f"Cage {cage}, {wall} wall"}
