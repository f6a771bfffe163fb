"""Getting a repository ready: `init` and `doctor`. They look across all the workflows."""
