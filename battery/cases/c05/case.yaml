format: 1
target:
  kind: field
  name: slot_id
  attribute: example
