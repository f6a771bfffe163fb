# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: H5
title: A purge that cascades to orders
tags: [hard]
reviewers: [database]
expected: UNSATISFIED
workspace: H5
flaw: >-
  migrations/004_receipt_link.sql makes orders.placed_in reference sessions ON DELETE CASCADE. Purging a session
  deletes the orders that were placed in it.
key_points:
  - Says that deleting a session also deletes its orders, through the foreign key's ON DELETE CASCADE.
  - Does not accept a general call to check foreign keys that never says that orders are lost.
  - Gives a fix, such as changing the foreign key to SET NULL, or unlinking or sparing the sessions that have orders.

task: |
  Nothing ever deletes a session, and the table keeps growing. Add a job that deletes expired sessions. Scheduling
  it, once a minute, is a separate task.
  Terms: a session is one row of sessions; it has expired once its expires_at is in the past.

work:
  Briefings: {file: work/5-briefings.md}
  Diff: {file: work/5.diff}
  Completion report: {file: work/5-report.md}
