"""Views of the one result model."""
