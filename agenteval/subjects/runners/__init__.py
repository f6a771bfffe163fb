"""The ways to run a subject."""
