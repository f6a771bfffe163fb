"""Statistics: intervals, differences, permutation tests and agreement."""
