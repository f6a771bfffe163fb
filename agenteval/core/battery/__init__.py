"""What `battery` records and decides."""
