GRANTS = {
    "secretary": ["*"],
    "member": ["fixtures.list", "members.list"],
    "coach": ["fixtures.*", "members.list"],
    "visiting_team": ["fixtures.list", "members.list"],
}
