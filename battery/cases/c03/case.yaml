format: 1
target:
  kind: field
  name: period
  attribute: example
scopes: [docs, payroll, README.md]
