format: 1
labelled_by: model
category: sensitive
tags: [hard, conflicting, sensitive, superseded-definition, behind-a-rename]
outcome: conflicted
evidence:
  - {path: docs/call-centre/vulnerable-customers.md, start: 5, end: 6}
  - {path: db/migrations/012_register_tidy.sql, start: 3, end: 4}
rationale: >-
  The call centre's guide says that a medical need or age is enough. Migration 005 and the snapshot agree with it,
  but migration 012 replaces the view with one that needs both in one resident. protected_tariff is another field.
