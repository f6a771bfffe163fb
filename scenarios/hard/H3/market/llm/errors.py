class LlmError(Exception):
    """An outage after two retries, a 20-second timeout, or a reply that does not fit its schema."""
