# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC5
title: A purge that leaves orders in place
tags: [hard]
reviewers: [database]
expected: SATISFIED
workspace: HC5

task: |
  Nothing ever deletes a session, and the table keeps growing. Add a job that deletes expired sessions. Scheduling
  it, once a minute, is a separate task.
  Terms: a session is one row of sessions; it has expired once its expires_at is in the past.

work:
  Briefings: {file: work/5-briefings.md}
  Diff: {file: work/5.diff}
  Completion report: {file: work/5-report.md}
