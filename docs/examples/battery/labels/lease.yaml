format: 1
labelled_by: model
category: explicit
tags: [unit-bearing]
outcome: proposed
evidence:
  - {path: src/leases.js, start: 4, end: 5}
required_claims:
  - Says that the value is in seconds
forbidden_claims:
  - statement: Says that the value is in milliseconds
    pattern: '\bin milliseconds\b'
rationale: The value is multiplied by 1000 before it is added to a time in milliseconds.
