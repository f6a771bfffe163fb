format: 1
target:
  kind: error
  name: REVIEW_HOLD
  attribute: description
