"""Scoring what a subject did: checks that code makes, and the judge."""
