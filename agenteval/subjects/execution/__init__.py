"""Where a trial works: its folder on disk, the sandbox for its commands, and the record of its changes."""
