"""`try`: run today's version of a subject once, and look."""
