format: 1
labelled_by: model
category: ambiguous
tags: [unused]
outcome: insufficient_evidence
evidence: []
required_claims: []
forbidden_claims: []
rationale: >-
  The field is declared in the type and the schema and has a column, but nothing sets, reads or explains it. The
  price bands and service intervals nearby are separate things with their own names.
