format: 1
repo: repos/stalls
target:
  kind: field
  name: booking_ref
  attribute: example
