from wellhead.billing.charges import CAP_PENCE, half_year


def test_a_protected_tariff_is_capped():
    assert half_year(500_000, capped=True) == CAP_PENCE
