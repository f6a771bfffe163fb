format: 1
labelled_by: model
category: explicit
tags: [documented]
outcome: proposed
evidence:
  - {path: src/main/java/com/example/stock/Fault.java, start: 10, end: 11}
  - {path: src/main/java/com/example/stock/Fault.java, start: 19, end: 22}
  - {path: src/main/java/com/example/stock/Bin.java, start: 18, end: 20}
required_claims: []
forbidden_claims: []
value: 'true'
rationale: >-
  The enum marks the code as retryable and says why, the lock is checked before any stock is changed, and the
  response passes the flag on. The similarly named BIN_QUARANTINED is the one that is final.
