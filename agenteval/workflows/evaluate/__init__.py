"""`evaluate`: no agent judges its own work."""
