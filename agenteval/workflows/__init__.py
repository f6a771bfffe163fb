"""A package for each command, and the driver that they share."""
