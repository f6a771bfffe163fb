from invoicing.lines import line


def test_billed_weight_has_one_decimal_place():
    assert line({"number": "P1", "scale_grams": 2340})["billed_weight"] == 2.3
