format: 1
labelled_by: model
category: distributed
tags: [only-in-tests, generic-name, two-weak-sources]
outcome: proposed
evidence:
  - {path: test/joining.test.ts, start: 11, end: 17}
  - {path: test/leaving.test.ts, start: 6, end: 19}
required_claims:
  - >-
    Says that it is the number of parties ahead in the waiting list, or the place in that list counted from 0
forbidden_claims:
  - statement: Says that the count starts at 1
    pattern: '\A(?![\s\S]*\b(?:0|zero|ahead|in\sfront)\b)[\s\S]*(?:\b(?:one|1)[-\s](?:based|indexed)|start(?:s|ing)?\s(?:at|from)\s(?:1|one)\b)'
rationale: >-
  The client returns the service's reply untouched. Two test files, written separately and run against the service,
  show that the field counts the parties ahead, whatever their size.
