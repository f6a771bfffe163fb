"""The two gates on a spec: `acceptance` before the work, and `outcome` after it."""
