format: 1
target:
  kind: field
  name: position
  attribute: description
