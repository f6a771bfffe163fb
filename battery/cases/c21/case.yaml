format: 1
target:
  kind: field
  name: index
  attribute: description
