format: 1
repo: repos/parcelpost
target:
  kind: error
  name: LABEL_PENDING
  attribute: retryable
