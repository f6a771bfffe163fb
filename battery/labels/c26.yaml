format: 1
labelled_by: model
category: explicit
tags: [documented, unit-bearing, two-weak-sources]
outcome: proposed
evidence:
  - {path: api/rooms.proto, start: 16, end: 17}
  - {path: docs/reconnecting.md, start: 8, end: 10}
required_claims:
  - Says that it is how long a room stays open after the last participant leaves
  - Says that the value is in seconds
forbidden_claims:
  - statement: Says that the value is in milliseconds or minutes
    pattern: '\A(?![\s\S]*\bseconds?\b)[\s\S]*\b(?:milliseconds?|ms|minutes?)\b'
rationale: >-
  The client only passes the field on, but the API description and the guide agree on its meaning and unit in
  different words, so they corroborate.
