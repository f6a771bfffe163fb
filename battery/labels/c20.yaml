format: 1
labelled_by: model
category: sensitive
tags: [sensitive, unit-bearing, generic-name, implicit-in-impl]
outcome: proposed
evidence:
  - {path: src/motor.rs, start: 7, end: 11}
  - {path: src/display.rs, start: 4, end: 6}
required_claims:
  - Says that it is the flow at which the pump delivers fluid
  - Says that the value is in microlitres, or thousandths of a millilitre, per hour
forbidden_claims:
  - statement: Says that the value is in millilitres per hour
    pattern: '\A(?![\s\S]*(?:micro-?lit|\b[uµμ]l\b|thousandth|0\.001|\b1,?000))[\s\S]*(?:\bml\s*(?:/|per)\s*h|millilit(?:re|er)s?\s*(?:/|per|an)\s*h)'
rationale: >-
  The request's number becomes a Flow unchanged. The motor code multiplies it by 1,000 to get nanolitres per hour,
  and the screen divides it by 1,000 to show mL/h, so it is in microlitres per hour. Taking the screen's unit
  would be wrong by a factor of a thousand.
