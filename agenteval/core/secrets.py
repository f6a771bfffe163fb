"""The one redaction: keeping the environment's secrets out of everything stored, printed or posted."""

import json
import re
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel

_SECRET_NAME = re.compile(r"((^|_)(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET)|APIKEY|PASSWORD)$", re.IGNORECASE)
_KEY_HEADER = re.compile("auth|key|token|secret", re.IGNORECASE)
# Values that ordinary text holds by chance: any short one, a word, a short name or number, and a file's path.
_ORDINARY = re.compile(
    r".{0,7}|[A-Z]?[a-z]{0,15}|[A-Z]{0,15}|[A-Za-z _.-]{0,11}|[\d.-]{0,11}|(~|\.{1,2})?(/[a-z0-9_.-]+){2,}"
)
_LINE_OF_A_KEY = re.compile(r"^\S{20,}(?=\r?$)", re.MULTILINE)
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(:)?')

RecordT = TypeVar("RecordT", bound=BaseModel)


def secrets_in(environment: Mapping[str, str]) -> tuple[str, ...]:
    """The secrets, longest first, in each form in which a program may print them: whole, as JSON, and by line."""
    values = {environment[name].strip() for name in environment if _SECRET_NAME.search(name)}
    for line in environment.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines():
        header, _, value = line.partition(":")
        if _KEY_HEADER.search(header):
            values.update(value.split()[-1:])  # without a scheme such as Bearer
    forms = {
        form
        for value in values
        if not _ORDINARY.fullmatch(value)
        for form in (value, json.dumps(value)[1:-1], *_LINE_OF_A_KEY.findall(value))
    }
    return tuple(sorted(forms, key=lambda form: (-len(form), form)))


def redact(text: str, secrets: tuple[str, ...]) -> str:
    for secret in secrets:
        if secret in text:
            # The same length, so that offsets of quotes in the text still hold.
            blank = "(redacted)" if len(secret) >= 10 else "(hidden)"
            text = text.replace(secret, blank.ljust(len(secret), "x"))
    return text


def redact_json(text: str, secrets: tuple[str, ...]) -> str:
    """Only inside strings, so that numbers, escapes and the names of fields stay whole."""

    def redacted(string: re.Match[str]) -> str:
        value = json.loads(string[0].removesuffix(":"))
        if (string[1] and value.isalpha()) or (clean := redact(value, secrets)) == value:
            return string[0]
        return json.dumps(clean, ensure_ascii=string[0].isascii()) + (string[1] or "")

    suspect = any(secret in text or "\\" in secret for secret in secrets)
    return _JSON_STRING.sub(redacted, text) if suspect else text


def redact_record(record: RecordT, secrets: tuple[str, ...], model: type[RecordT] | None = None) -> RecordT:
    """Without a secret, or a character that cannot be stored. `model` reads it back, if its own class would not."""
    try:
        text, storable = record.model_dump_json(), True
    except ValueError:
        text = json.dumps(record.model_dump(), ensure_ascii=False).encode("utf-8", "replace").decode()
        storable = False
    clean = redact_json(text, secrets)
    return record if storable and clean == text else (model or type(record)).model_validate_json(clean)
