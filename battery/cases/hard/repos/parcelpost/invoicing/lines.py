def line(consignment):
    """billed_weight is what the depot's scale read, in kilograms."""
    return {"number": consignment["number"], "billed_weight": round(consignment["scale_grams"] / 1000, 1)}
