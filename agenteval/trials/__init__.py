"""Running and grading trials until a comparison is decided."""
