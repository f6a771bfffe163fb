"""After a FAIL: which lines of the edit caused it, and what to run next."""
