format: 1
target:
  kind: field
  name: spare
  attribute: description
