import pytest

from agenteval.core.on_demand import OnDemand, grouped_by, joined, mapped, only, ordered

NUMBERS = [3, 1, 4, 1, 5]


@pytest.mark.parametrize("items", [NUMBERS, OnDemand(5, NUMBERS.__getitem__)])
@pytest.mark.parametrize(
    ("derive", "expected"),
    [
        (lambda items: items[1:-1], [1, 4, 1]),
        (lambda items: only(items, lambda n: n > 1), [3, 4, 5]),
        (lambda items: ordered(items, lambda n: n % 2), [4, 3, 1, 1, 5]),
        (lambda items: mapped(items, str), list("31415")),
        (lambda items: joined([], [9], items, [], [8]), [9, *NUMBERS, 8]),
        (lambda items: grouped_by(items, lambda n: n < 4)[True], [3, 1, 1]),
    ],
)
def test_a_list_gives_a_list_and_what_is_on_demand_stays_so(items, derive, expected):
    derived = derive(items)
    assert (type(derived), list(derived), derived[-1]) == (type(items), expected, expected[-1])
    with pytest.raises(IndexError):
        derived[len(expected)]
