format: 1
target:
  kind: error
  name: CAPTURE_PENDING
  attribute: retryable
