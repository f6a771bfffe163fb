format: 1
target:
  kind: field
  name: handling_class
  attribute: description
