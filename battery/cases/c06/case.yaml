format: 1
target:
  kind: field
  name: ref
  attribute: example
