format: 1
target:
  kind: field
  name: subject
  attribute: description
scopes: [survey, README.md, docs]
