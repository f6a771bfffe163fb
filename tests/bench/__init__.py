"""`make bench`: our time and memory as multiples of a bare SDK script. docs/speed.md has the method."""
