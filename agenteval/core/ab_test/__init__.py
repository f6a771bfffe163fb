"""What `ab-test` records and decides."""
