"""The tools of our own loop."""
