format: 1
labelled_by: model
category: distributed
tags: [implicit-in-impl, misleading-name, behind-a-rename]
outcome: proposed
evidence:
  - {path: layout/flow.go, start: 10, end: 12}
  - {path: layout/flow.go, start: 25, end: 30}
  - {path: worker/policy.go, start: 17, end: 27}
required_claims: []
forbidden_claims: []
value: 'false'
rationale: >-
  The code is the public name of ErrBudget, which the renderer returns when a document uses up a fixed count of
  layout steps, so the same document always fails. The worker's policy does not list it among the errors that
  it tries again, and rejects the job.
