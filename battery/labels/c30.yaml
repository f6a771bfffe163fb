format: 1
labelled_by: model
category: explicit
tags: [documented, misleading-name]
outcome: proposed
evidence:
  - {path: src/errors.ts, start: 8, end: 9}
  - {path: src/selection.ts, start: 13, end: 20}
required_claims:
  - Says that the chosen seats would leave a single empty seat on its own in the row
forbidden_claims:
  - statement: Says that the seat has lost, or does not belong to, a booking or a performance
    pattern: '\A(?![\s\S]*\b(?:single|one|lone|isolated|stranded|gap)\b)[\s\S]*(?:no\slonger|not\s(?:belong|linked|associated|attached)|without\san?\s(?:booking|owner|order))'
rationale: >-
  The comment on the error code states the condition, and the selection check raises it under exactly that condition.
