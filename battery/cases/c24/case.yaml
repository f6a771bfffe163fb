format: 1
target:
  kind: error
  name: LN-204
  attribute: description
