"""One small interface, and a module for each way to reach a model."""
