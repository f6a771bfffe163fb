"""Test cases: the one type, and a reader for each format."""
