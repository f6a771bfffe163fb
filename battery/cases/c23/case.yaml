format: 1
target:
  kind: error
  name: RENDER_TIMEOUT
  attribute: retryable
