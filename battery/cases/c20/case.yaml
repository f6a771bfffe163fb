format: 1
target:
  kind: field
  name: rate
  attribute: description
