format: 1
target:
  kind: error
  name: BIN_LOCKED
  attribute: retryable
