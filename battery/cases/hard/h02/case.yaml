format: 1
repo: repos/stalls
target:
  kind: error
  name: PRINTER_BUSY
  attribute: retryable
