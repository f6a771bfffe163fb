format: 1
target:
  kind: error
  name: SHIFT_REFUSED
  attribute: description
