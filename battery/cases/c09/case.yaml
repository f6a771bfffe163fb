format: 1
target:
  kind: field
  name: level
  attribute: description
