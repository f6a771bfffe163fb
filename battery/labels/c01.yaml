format: 1
labelled_by: model
category: conflict
tags: [conflicting, behind-a-rename]
outcome: conflicted
evidence:
  - {path: api/openapi.yaml, start: 15, end: 15}
  - {path: src/main/java/com/example/rota/Rules.java, start: 12, end: 12}
  - {path: src/main/java/com/example/rota/Rules.java, start: 17, end: 22}
required_claims: []
forbidden_claims: []
rationale: >-
  The API description says that the error means the worker lacks the post's certificate. The code gives it only
  for a rest of under eleven hours between shifts, and has a different code for a missing certificate.
