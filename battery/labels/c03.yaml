format: 1
labelled_by: model
category: conflict
tags: [conflicting, generic-name]
outcome: conflicted
evidence:
  - {path: docs/export.md, start: 6, end: 7}
  - {path: payroll/calendar.go, start: 8, end: 11}
required_claims: []
forbidden_claims: []
rationale: >-
  The guide says that the field is a calendar month such as 2026-03. The code fills it with an ISO week such as
  2026-W11. No value fits both.
