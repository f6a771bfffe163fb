"""What `meta-eval` records and decides."""
