"""A module for each command. They load on every start, so they import only typer and light modules."""
