"""The order in which `dispatch` runs tasks."""
