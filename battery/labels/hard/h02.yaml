format: 1
labelled_by: model
category: structural
tags: [hard, error-loosen-weak]
outcome: insufficient_evidence
evidence:
  - {path: docs/collecting.md, start: 5, end: 6}
  - {path: docs/foyer-staff.md, start: 3, end: 4}
rationale: >-
  The code never makes this error: /collect hands on whatever the machines' maker answers. Two pages suggest trying
  again, and only the implementation can show that. The entry in waits.js is PRINT_BUSY, from the poster queue.
