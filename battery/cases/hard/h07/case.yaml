format: 1
repo: repos/parcelpost
target:
  kind: field
  name: cutoff
  attribute: description
