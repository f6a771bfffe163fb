format: 1
target:
  kind: field
  name: service_band
  attribute: description
