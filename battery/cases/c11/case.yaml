format: 1
target:
  kind: field
  name: hold_window
  attribute: description
