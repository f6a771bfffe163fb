import pytest

from club.domain import Forbidden, NotFound, Principal
from club.services.address import home_address


class Members:
    def home_address(self, club_id, member_id):
        return {(1, 10): "4 Mill Lane", (2, 20): "9 Quay Street"}.get((club_id, member_id))


def test_the_secretary_reads_an_address():
    assert home_address(Members(), Principal(1, "secretary"), 10) == "4 Mill Lane"


@pytest.mark.parametrize("role", ["member", "coach", "no_such_role"])
def test_other_roles_are_refused(role):
    with pytest.raises(Forbidden):
        home_address(Members(), Principal(1, role), 10)


@pytest.mark.parametrize("member_id", [20, 99])
def test_a_member_outside_the_club_is_not_found(member_id):
    with pytest.raises(NotFound):
        home_address(Members(), Principal(1, "secretary"), member_id)
