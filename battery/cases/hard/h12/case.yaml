format: 1
repo: repos/wellhead
target:
  kind: field
  name: read_type
  attribute: example
