from market.llm.errors import LlmError
from market.llm.profiles import PROFILES


class Llm:
    """`send` makes the call in structured-output mode, and carries out whatever tools the model asks for."""

    def __init__(self, send):
        self._send = send

    def choose(self, profile, *, system, user, options):
        schema = {"type": "string", "enum": list(options)}
        reply = self._send(**PROFILES[profile], system=system, user=user, schema=schema)
        if reply not in options:
            raise LlmError("The reply is not one of the options.")
        return reply
