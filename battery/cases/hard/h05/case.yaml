format: 1
repo: repos/parcelpost
target:
  kind: field
  name: zone_hint
  attribute: description
