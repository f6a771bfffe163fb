format: 1
labelled_by: model
category: sensitive
tags: [sensitive, implicit-in-impl, behind-a-rename]
outcome: proposed
evidence:
  - {path: src/trader.ts, start: 11, end: 11}
  - {path: src/encode.ts, start: 8, end: 12}
  - {path: src/encode.ts, start: 17, end: 17}
required_claims: []
forbidden_claims: []
value: '\*{5}[0-9]{3}'
rationale: >-
  Accounts are stored as eight digits, but the view marks the field as private, and the encoder replaces all but
  the last three characters of a private field with asterisks. A full account number never leaves the API, and
  would be the wrong thing to publish as an example.
