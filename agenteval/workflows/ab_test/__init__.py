"""`ab-test`: find the cases, pair their sides, compare them, and report."""
