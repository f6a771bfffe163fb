"""`evaluate` and `dispatch`: no agent judges its own work."""
