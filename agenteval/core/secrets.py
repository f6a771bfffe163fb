"""Keeping keys out of files and off the screen."""

import re
from collections.abc import Mapping

_OWNERS = ("ANTHROPIC", "OPENAI", "CLAUDE", "HF", "HUGGING", "AWS_", "GOOGLE_", "CLOUDSDK_", "AZURE_")
_ENDINGS = ("_KEY", "_KEY_ID", "_TOKEN", "_TOKEN_BEDROCK", "_SECRET", "_PASSWORD")
_KEY_HEADER = re.compile("auth|key|token|secret", re.IGNORECASE)
_SHORTEST = 12  # below this a value is a placeholder, and replacing it would mangle ordinary words


def secrets_in(environment: Mapping[str, str]) -> tuple[str, ...]:
    values = [
        environment[name].strip()
        for name in environment
        if name.startswith(_OWNERS) and name.endswith(_ENDINGS)
    ]
    for line in environment.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines():
        header, _, value = line.partition(":")
        if _KEY_HEADER.search(header):
            values += value.split()[-1:]  # without a scheme such as Bearer
    return tuple(sorted({value for value in values if len(value) >= _SHORTEST}, key=len, reverse=True))


def redact(text: str, secrets: tuple[str, ...]) -> str:
    for secret in secrets:
        # The same length, so that offsets of quotes in the text still hold.
        text = text.replace(secret, "(redacted)".ljust(len(secret), "x"))
    return text
