from club.access.check import require
from club.domain import MemberStore, NotFound, Principal


def home_address(members: MemberStore, principal: Principal, member_id: int) -> str:
    """A member's home address. Raises Forbidden without the right, and NotFound outside the caller's club."""
    require(principal, "members.address")
    address = members.home_address(principal.club_id, member_id)
    if address is None:
        raise NotFound(f"There is no member {member_id}. Check the id.")
    return address
