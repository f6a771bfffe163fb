"""`hook`: the gates, run for git."""
