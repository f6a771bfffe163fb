format: 1
target:
  kind: field
  name: nightly_rate
  attribute: description
