format: 1
labelled_by: model
category: sensitive
tags: [error-loosen-weak, sensitive, two-weak-sources]
outcome: insufficient_evidence
evidence:
  - {path: docs/support.md, start: 5, end: 6}
  - {path: examples/end_of_day.py, start: 11, end: 14}
required_claims: []
forbidden_claims: []
rationale: >-
  The support notes and an example script both treat the error as safe to retry, but the implementation only relays
  the acquirer's code and says nothing about a second attempt. Making an error retryable needs authoritative evidence,
  and here a wrong answer could charge a card twice.
