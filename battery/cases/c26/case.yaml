format: 1
target:
  kind: field
  name: linger
  attribute: description
scopes: [api, docs, src, README.md]
