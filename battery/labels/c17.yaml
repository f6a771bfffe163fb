format: 1
labelled_by: model
category: conflict
tags: [conflicting, unit-bearing, behind-a-rename]
outcome: conflicted
evidence:
  - {path: docs/api.md, start: 9, end: 9}
  - {path: benches/reaper.py, start: 7, end: 8}
required_claims: []
forbidden_claims: []
rationale: >-
  The guide says that the value is in seconds. The request parser stores it unchanged as patience, which the reaper
  reads as minutes.
