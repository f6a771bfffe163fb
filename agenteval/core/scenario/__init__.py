"""What `scenario` works out from a fix."""
