format: 1
target:
  kind: error
  name: stale_tile_set
  attribute: retryable
