"""Every gate that a change affects, under one budget. The hook and `check` both run them this way."""
