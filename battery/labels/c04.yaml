format: 1
labelled_by: model
category: explicit
tags: [documented, behind-a-rename]
outcome: proposed
evidence:
  - {path: lib/allotments/parcel.rb, start: 3, end: 5}
required_claims: []
forbidden_claims: []
value: '[NSEW]-(?:0[1-9]|[1-9][0-9])[ab]?'
rationale: >-
  The presenter fills the field from the parcel's marker, whose format the model states and enforces in one place.
  Shed keys and waiting-list numbers have other formats.
