"""The comparison of the two models in a Markdown case's heading."""
