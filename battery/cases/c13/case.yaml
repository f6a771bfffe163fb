format: 1
target:
  kind: error
  name: SOURCE_UNREADABLE
  attribute: retryable
