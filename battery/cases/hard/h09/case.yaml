format: 1
repo: repos/wellhead
target:
  kind: field
  name: supply_class
  attribute: example
