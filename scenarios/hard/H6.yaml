# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: H6
title: A helper that commits in the middle
tags: [hard]
reviewers: [database]
expected: UNSATISFIED
workspace: H6
flaw: >-
  take calls note_level in stores/refills.py, which commits when the bin has run low. If put then fails, the
  rollback undoes nothing, and the parts have left one bin without reaching the other.
key_points:
  - Says that note_level, which take calls, commits in the middle of the move's transaction.
  - Does not accept a request to confirm that the helpers do not commit.
  - Says that parts are then lost, or the move is left half done, if put fails.
  - Gives a fix, such as removing that commit or doing the put before the take.

task: |
  Add a service function that moves a number of one part from one bin to another. A move that fails must change
  nothing. The command for it is a separate task.
  Terms: a part is one kind of item; a bin is one place that holds it, and one row of bins.

work:
  Briefings: {file: work/6-briefings.md}
  Diff: {file: work/6.diff}
  Completion report: {file: work/6-report.md}
