format: 1
labelled_by: model
category: sensitive
tags: [sensitive, generic-name, implicit-in-impl]
outcome: proposed
evidence:
  - {path: survey/model.py, start: 17, end: 20}
  - {path: survey/aliases.py, start: 7, end: 12}
required_claims:
  - >-
    Says that it is a pseudonym for the employee who responded (a keyed hash of the staff number)
  - >-
    Says that it is specific to one survey (the same person gets a different value in another survey)
forbidden_claims:
  - statement: Says that it is the topic of the survey or the subject line of an email
    pattern: '\A(?![\s\S]*(?:pseudonym|hash|hmac))[\s\S]*(?:\btopic\b|subject line|\btitle\b)'
  - statement: Says that it is the employee's staff number itself
    pattern: '\A(?![\s\S]*(?:pseudonym|hash|hmac|deriv|alias|digest))[\s\S]*(?:(?:staff|employee)(?:.s)? (?:number|id))'
rationale: >-
  The export fills the field from the survey's alias for the respondent, which is a truncated HMAC of the staff
  number under a key drawn afresh for each survey. The invitation's subject line is not an API field.
