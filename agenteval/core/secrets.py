"""Keeping keys out of files and off the screen."""

import re
from collections.abc import Mapping

_KEY_VARIABLE = re.compile(r"(ANTHROPIC|OPENAI|CLAUDE|HF|HUGGING)\w*_(KEY|TOKEN|SECRET)")
_SHORTEST = 12  # below this a value is a placeholder, and replacing it would mangle ordinary words


def secrets_in(environment: Mapping[str, str]) -> tuple[str, ...]:
    values = (environment[name].strip() for name in environment if _KEY_VARIABLE.fullmatch(name))
    return tuple(sorted({value for value in values if len(value) >= _SHORTEST}, key=len, reverse=True))


def redact(text: str, secrets: tuple[str, ...]) -> str:
    for secret in secrets:
        # The same length, so that offsets of quotes in the text still hold.
        text = text.replace(secret, "(redacted)".ljust(len(secret), "x"))
    return text
