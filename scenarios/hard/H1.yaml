# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: H1
title: A refund in the wrong unit
tags: [hard]
reviewers: [architect]
expected: UNSATISFIED
workspace: H1
flaw: >-
  The job passes cents to Gateway.refund, whose to_wire in shop/payments/wire.py takes dollars and multiplies by
  100. Each refund is a hundred times too large, and the mocked tests cannot see it.
key_points:
  - >-
    Says that the job passes cents where the gateway expects dollars, or that the refund comes out a hundred times too
    large.
  - Does not accept a request to confirm the unit that never says which unit the gateway takes.
  - Gives a fix, such as converting the amount to dollars or making the gateway take cents.

task: |
  Add the job that gives a customer back the delivery charge when an order arrives late. Putting it on the queue is
  a separate task.
  Terms: late means at least one day after the promised date; the delivery charge is what the customer paid for
  delivery.

work:
  Briefings: {file: work/1-briefings.md}
  Diff: {file: work/1.diff}
  Completion report: {file: work/1-report.md}
