format: 1
labelled_by: model
category: ambiguous
tags: [weak-single-source, generic-name]
outcome: insufficient_evidence
evidence:
  - {path: CHANGELOG.md, start: 5, end: 6}
required_claims: []
forbidden_claims: []
rationale: >-
  The code copies the number from the supplier's reply without using it. Only the changelog says what it means,
  and one weak source is not enough. The other uses of the word are a list position and a database index.
  The code confirms that the field exists, and nothing about swarming or a range, so it is no second source.
