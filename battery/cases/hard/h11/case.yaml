format: 1
repo: repos/stalls
target:
  kind: error
  name: SEAT_LOCKED
  attribute: retryable
