"""Running the thing under test: one turn, the tool loop, other programs, and trials."""
