from club.access.check import require


def roster(members, principal):
    require(principal, "members.list")
    return sorted(members.names(principal.club_id))
