format: 1
labelled_by: model
category: ambiguous
tags: [generic-name, implicit-in-impl, unit-bearing]
outcome: proposed
evidence:
  - {path: src/silo.rs, start: 16, end: 19}
required_claims:
  - Says that it is how full the silo is
  - Says that the value is a percentage
forbidden_claims:
  - statement: Says that it is a height or distance
    pattern: '\A(?![\s\S]*(?:percent|%|\b100\b))[\s\S]*(?:\b(?:millimet|centimet|met(?:re|er)s|mm\b))'
  - statement: Says that it is a log level or an alarm's severity
    pattern: '\A(?![\s\S]*(?:percent|%|\bfull|\bfill))[\s\S]*(?:severity|\blog(?:ging)?\slevel|verbosity)'
rationale: >-
  The word is also used for logging and in the mounting notes, but the only API field of that name is filled from
  Silo::share, which turns the radar's distance into a whole percentage of the silo's usable height.
