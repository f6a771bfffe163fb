"""What `acceptance` records and decides."""
