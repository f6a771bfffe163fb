"""Pure logic with no I/O: every decision that a gate makes is here."""
