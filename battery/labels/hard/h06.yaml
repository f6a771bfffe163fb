format: 1
labelled_by: model
category: sensitive
tags: [hard, sensitive, unit-bearing, superseded-definition, behind-a-rename]
outcome: proposed
evidence:
  - {path: db/migrations/011_regulator_review.sql, start: 3, end: 6}
required_claims:
  - Says that it is the unpaid amount of bills that are more than 28 days past due
  - Says that disputed bills are left out
  - Says that the value is in pence
forbidden_claims:
  - statement: Says that a bill counts after 14 or 60 days
    pattern: '\A(?![\s\S]*(?:\b28\b|four weeks|twenty.eight))[\s\S]*(?:\b(?:14|60)\b)'
  - statement: Says that it is the missed instalments of a payment plan
    pattern: '\A(?![\s\S]*(?:bill))[\s\S]*(?:instal)'
rationale: >-
  The field reads the view overdue, last defined by migration 011. The view named arrears was dropped by 008, the
  draft with 60 days is never applied, and the function named arrears serves the plan report.
