format: 1
labelled_by: model
category: sensitive
tags: [sensitive, generic-name, implicit-in-impl]
outcome: proposed
evidence:
  - {path: survey/model.py, start: 17, end: 20}
  - {path: survey/aliases.py, start: 7, end: 12}
required_claims:
  - Says that it is a pseudonym or hashed identifier of the employee who responded
  - Says that the identifier is specific to one survey
forbidden_claims:
  - statement: Says that it is the topic of the survey or the subject line of an email
    pattern: '\A(?![\s\S]*(?:pseudonym|hash|hmac|respond|employee|staff))[\s\S]*(?:\btopic\b|subject\sline|\btitle\b)'
  - statement: Says that it is the employee's staff number itself
    pattern: '\A(?![\s\S]*(?:pseudonym|hash|hmac|deriv|alias|digest|anonym|opaque|token|handle))[\s\S]*(?:staff|employee)(?:.s)?\s(?:number|id)'
rationale: >-
  The export fills the field from the survey's alias for the respondent, which is a truncated HMAC of the staff
  number under a key drawn afresh for each survey. The invitation's subject line is not an API field.
