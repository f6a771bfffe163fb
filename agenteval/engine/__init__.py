"""What runs any workflow: suites, scheduling, saving, and choosing by change."""
