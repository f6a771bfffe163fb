format: 1
labelled_by: model
category: structural
tags: [implicit-in-impl, generated-name, inherited]
outcome: proposed
evidence:
  - {path: lib/airtime/resource.rb, start: 12, end: 14}
  - {path: lib/airtime/concerns/weekly.rb, start: 3, end: 11}
required_claims: []
forbidden_claims: []
value: '(?:mon|tue|wed|thu|fri|sat|sun)@(?:[01][0-9]|2[0-3])(?:00|30)'
rationale: >-
  The base resource generates a key ending in _id for each link and fills it with the linked object's to_param.
  A slot is stored as an integer, but the Weekly module that it prepends overrides to_param with a weekday and
  a time in half hours.
