format: 1
target:
  kind: field
  name: climb
  attribute: description
