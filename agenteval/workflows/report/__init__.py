"""`report`: stored runs, shown again or merged."""
