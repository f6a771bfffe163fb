"""`dispatch`: a graph of tasks, each through the revise loop of `evaluate`."""
