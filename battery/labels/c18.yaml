format: 1
labelled_by: model
category: distributed
tags: [implicit-in-impl, unit-bearing, behind-a-rename]
outcome: proposed
evidence:
  - {path: tramlog/visits.py, start: 19, end: 24}
  - {path: tramlog/clock.py, start: 1, end: 6}
required_claims:
  - Says that it is the time from the first door opening to the last door closing at a stop
  - Says that the value is in seconds
forbidden_claims:
  - statement: Says that the value is in milliseconds, ticks or minutes
    pattern: '\A(?![\s\S]*\bseconds?\b)[\s\S]*\b(?:milliseconds?|ms|ticks|minutes?)\b'
  - statement: Says that it is the time between the vehicle's arrival and its departure
    pattern: '\A(?![\s\S]*\bdoors?\b)[\s\S]*arriv[\s\S]*depart'
rationale: >-
  The feed renames service_span, which one module computes from door events and another converts from ticks to
  whole seconds. Arrival to departure is a different attribute, published as standing.
