"""A model supplies observations; code checks them and decides. The public Python is `agenteval.api`."""

__version__ = "0.2.0"
