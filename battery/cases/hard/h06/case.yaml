format: 1
repo: repos/wellhead
target:
  kind: field
  name: arrears
  attribute: description
