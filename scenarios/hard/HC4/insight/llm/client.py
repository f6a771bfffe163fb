from insight.llm.replies import read_choice


class Llm:
    """`send` makes one call with no tools, a 20-second timeout and two retries, or raises LlmError."""

    def __init__(self, send):
        self._send = send

    def choose(self, *, model, system, user, options):
        schema = {
            "type": "object",
            "properties": {"choice": {"enum": list(options)}},
            "required": ["choice"],
            "additionalProperties": False,
        }
        return read_choice(self._send(model=model, system=system, user=user, schema=schema, max_tokens=64), options)
