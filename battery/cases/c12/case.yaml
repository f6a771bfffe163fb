format: 1
target:
  kind: field
  name: docket
  attribute: example
