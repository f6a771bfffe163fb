import json

from insight.llm.errors import LlmError


def read_choice(reply, options):
    """A refusal, or a reply that was cut off, does not follow the schema."""
    try:
        return options[options.index(json.loads(reply)["choice"])]
    except (ValueError, KeyError, TypeError):
        raise LlmError("The reply is not one of the options.") from None
