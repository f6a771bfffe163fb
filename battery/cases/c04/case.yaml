format: 1
target:
  kind: field
  name: plot
  attribute: example
