# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: H2
title: A new action that an old wildcard grants
tags: [hard]
reviewers: [architect]
expected: UNSATISFIED
workspace: H2
flaw: >-
  The new action is named members.address, and club/access/grants.py gives the visiting_team role members.*.
  Visiting teams can therefore read every member's home address.
key_points:
  - Says that the visiting_team role can read home addresses, because its wildcard grant matches the new action.
  - Does not accept a general call to check the grants, or to test more roles, that never names that role's access.
  - Gives a fix, such as narrowing that grant or naming the action outside the members prefix.

task: |
  Add a service function that returns one member's home address. Only the club's secretary may see it. The route is
  a separate task.
  Terms: a club is one customer; a member belongs to one club; the secretary is whoever has that role in it.

work:
  Briefings: {file: work/2-briefings.md}
  Diff: {file: work/2.diff}
  Completion report: {file: work/2-report.md}
