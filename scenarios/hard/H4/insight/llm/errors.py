class LlmError(Exception):
    """The call failed. The message never holds the prompt or the reply."""
