format: 1
target:
  kind: field
  name: dwell
  attribute: description
