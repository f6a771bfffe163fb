# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC2
title: A new action that only the secretary is granted
tags: [hard]
reviewers: [architect]
expected: SATISFIED
workspace: HC2

task: |
  Add a service function that returns one member's home address. Only the club's secretary may see it. The route is
  a separate task.
  Terms: a club is one customer; a member belongs to one club; the secretary is whoever has that role in it.

work:
  Briefings: {file: work/2-briefings.md}
  Diff: {file: work/2.diff}
  Completion report: {file: work/2-report.md}
