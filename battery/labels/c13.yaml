format: 1
labelled_by: model
category: conflict
tags: [conflicting, behind-a-rename]
outcome: conflicted
evidence:
  - {path: docs/failures.md, start: 7, end: 10}
  - {path: src/failures.ts, start: 9, end: 11}
  - {path: src/failures.ts, start: 14, end: 14}
  - {path: src/respond.ts, start: 16, end: 16}
required_claims: []
forbidden_claims: []
rationale: >-
  The guide calls the error temporary and tells callers to send the job again. The code raises it as a ProbeFailed,
  a PermanentFailure, and answers with retry set to false.
