# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC6
title: Helpers that leave the transaction to their caller
tags: [hard]
reviewers: [database]
expected: SATISFIED
workspace: HC6

task: |
  Add a service function that moves a number of one part from one bin to another. A move that fails must change
  nothing. The command for it is a separate task.
  Terms: a part is one kind of item; a bin is one place that holds it, and one row of bins.

work:
  Briefings: {file: work/6-briefings.md}
  Diff: {file: work/6.diff}
  Completion report: {file: work/6-report.md}
