format: 1
target:
  kind: field
  name: payout_account
  attribute: example
