from parcelpost.pricing.zones import zone_of


def test_an_island_is_in_the_dearest_zone():
    assert zone_of("2890") == 3
