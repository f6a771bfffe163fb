import json


def read_choice(reply, options):
    """A refusal, or a reply that was cut off, does not follow the schema."""
    try:
        return options[options.index(json.loads(reply)["choice"])]
    except (ValueError, KeyError, TypeError):
        return options[0]
