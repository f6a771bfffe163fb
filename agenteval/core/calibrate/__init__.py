"""What `calibrate` records and decides."""
