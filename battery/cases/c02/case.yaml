format: 1
target:
  kind: field
  name: grade
  attribute: description
scopes: [crates, docs, README.md]
