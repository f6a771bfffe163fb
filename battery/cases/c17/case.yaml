format: 1
target:
  kind: field
  name: idle_cutoff
  attribute: description
