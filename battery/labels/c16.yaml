format: 1
labelled_by: model
category: structural
tags: [implicit-in-impl, behind-a-rename, superseded-definition]
outcome: proposed
evidence:
  - {path: migrations/003_absences.sql, start: 1, end: 4}
  - {path: migrations/003_absences.sql, start: 8, end: 12}
required_claims:
  - Says that it is the number of units of a tool that can be hired now
  - Says that it leaves out units under repair, as well as those on hire
forbidden_claims:
  - statement: Says that it is the units owned less only those on hire
    pattern: '\A(?![\s\S]*(?:repair|workshop))[\s\S]*(?:\b(?:minus|less|not\s(?:currently\s)?(?:out\s)?on\shire)\b)'
rationale: >-
  The handler reads the field from the view's n_free column. Migrations run in order, and the third replaces the
  first's view with one that also subtracts open repairs. The first definition is history, not a disagreement.
