format: 1
labelled_by: model
category: ambiguous
tags: [only-in-tests, weak-single-source, generic-name]
outcome: insufficient_evidence
evidence:
  - {path: harbour/berths_test.go, start: 6, end: 6}
required_claims: []
forbidden_claims: []
rationale: >-
  The code neither makes nor checks the value. The only sample is one string in one test, which is a single weak
  source. The berth labels and the Git ref in the deployment notes are other things. That the code would
  accept any string does not make any string an example: the exchange decides the form, and the test makes one up.
