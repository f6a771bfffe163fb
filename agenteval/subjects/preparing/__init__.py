"""The parts of `prepare`: a case's tools, fixture and instruction files."""
