from hivewatch.supplier import parse

PAYLOAD = {"ts": "2026-05-02T10:00:00Z", "w": 41250, "t": 348}


def test_weight_is_converted_from_grams():
    assert parse("h1", PAYLOAD).weight_kg == 41.25


def test_temperature_is_converted_from_tenths():
    assert parse("h1", PAYLOAD).brood_celsius == 34.8
