format: 1
target:
  kind: error
  name: ORPHAN_SEAT
  attribute: description
