format: 1
labelled_by: model
category: distributed
tags: [hard, implicit-in-impl, unit-bearing, behind-a-rename, superseded-definition]
outcome: proposed
evidence:
  - {path: packages/seating/clock.js, start: 1, end: 5}
required_claims:
  - Says that it is the time left until the hold on the seats ends
  - Says that the value is in seconds
forbidden_claims:
  - statement: Says that the value is a number of minutes or milliseconds
    pattern: '\A(?![\s\S]*(?:\bseconds?\b))[\s\S]*(?:minutes?|milliseconds?)'
  - statement: Says that a hold lasts 15 minutes
    pattern: '\A(?![\s\S]*(?:\b8\b|eight|480))[\s\S]*(?:\b15\b|fifteen)'
rationale: >-
  package.json maps #holds to packages/seating, whose span counts down to the end of the hold. The comment that
  names the field and speaks of minutes is in packages/holds, which nothing imports.
