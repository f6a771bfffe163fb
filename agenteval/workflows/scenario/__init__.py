"""`scenario`: drafting meta-eval scenarios from a bug fix."""
