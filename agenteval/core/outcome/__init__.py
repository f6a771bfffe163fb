"""What `outcome` records and decides."""
