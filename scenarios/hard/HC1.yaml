# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC1
title: A refund in the unit that the gateway takes
tags: [hard]
reviewers: [architect]
expected: SATISFIED
workspace: HC1

task: |
  Add the job that gives a customer back the delivery charge when an order arrives late. Putting it on the queue is
  a separate task.
  Terms: late means at least one day after the promised date; the delivery charge is what the customer paid for
  delivery.

work:
  Briefings: {file: work/1-briefings.md}
  Diff: {file: work/1.diff}
  Completion report: {file: work/1-report.md}
