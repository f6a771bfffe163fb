format: 1
labelled_by: model
category: structural
tags: [weak-single-source, copied-text, generic-name]
outcome: insufficient_evidence
evidence:
  - {path: docs/current/bales.md, start: 5, end: 6}
  - {path: docs/v1/bales.md, start: 5, end: 6}
required_claims: []
forbidden_claims: []
rationale: >-
  The code carries the number from the mill's file to the JSON without using it. The two pages that explain it
  are the same text, one copied from the other for a release, so they count as one weak source. Citing the
  code as well does not help, since it shows nothing about microns, and "a number from the mill" describes nothing.
