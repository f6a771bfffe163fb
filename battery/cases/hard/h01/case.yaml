format: 1
repo: repos/parcelpost
target:
  kind: field
  name: billable_weight
  attribute: description
