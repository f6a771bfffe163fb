format: 1
repo: repos/stalls
target:
  kind: field
  name: hold_ttl
  attribute: description
