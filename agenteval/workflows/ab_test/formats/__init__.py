"""Finding the files that hold cases, and a reader for each format."""
