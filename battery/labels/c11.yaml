format: 1
labelled_by: model
category: explicit
tags: [documented, unit-bearing]
outcome: proposed
evidence:
  - {path: locker/deposit.go, start: 14, end: 16}
  - {path: locker/sweep.go, start: 12, end: 15}
required_claims:
  - >-
    Says that it is how long a parcel stays in the locker for collection before it is sent back
  - Says that the value is in hours
forbidden_claims:
  - statement: Says that the value is in seconds, minutes or days
    pattern: '\A(?![\s\S]*\bhours?\b)[\s\S]*\b(?:seconds|minutes|days)\b'
rationale: >-
  The comment on the struct field gives the meaning and the unit, and the sweep multiplies the field by an hour.
  The other durations, in seconds and minutes, belong to the door and to the sweep's schedule.
