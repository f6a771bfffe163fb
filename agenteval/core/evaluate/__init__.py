"""What `evaluate` records and decides."""
