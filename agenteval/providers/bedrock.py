"""Claude on Amazon Bedrock."""

import base64
import json
import os
import re
from collections.abc import Iterator
from typing import Any

import anthropic
import boto3
from botocore.eventstream import EventStreamBuffer, ParserError
from botocore.exceptions import BotoCoreError, ClientError

from agenteval.providers.anthropic_api import AnthropicProvider
from agenteval.providers.base import ProviderError

_NO_CREDENTIALS = (
    "no AWS credentials were found. Set AWS_BEARER_TOKEN_BEDROCK, or log in to AWS and set AWS_PROFILE"
)
# Models before Claude 4.7 take only the first version of the API.
_BEFORE_4_7 = re.compile(r"claude-(?:[23]\b|v2|instant|[a-z]+-4(?!-(?:[7-9]|\d\d)\b))")
_FIRST_VERSION = {"anthropic_version": "bedrock-2023-05-31"}


class BedrockProvider(AnthropicProvider):
    prefix, key = "ANTHROPIC_BEDROCK", "AWS_BEARER_TOKEN_BEDROCK or the AWS credentials"
    batches, client_edits_body = False, True
    credential_errors = (*AnthropicProvider.credential_errors, BotoCoreError, ClientError)

    def connect(self, **options: Any) -> Any:
        try:
            client = anthropic.AsyncAnthropicBedrock(**options)
        except BotoCoreError as error:
            raise self.unusable(error) from None
        except ValueError:
            if os.environ.get("AWS_REGION"):
                raise
            raise ProviderError("access", "no AWS region was found. Set AWS_REGION") from None
        client.api_key = client.api_key or None  # CI gives a secret that is not set as an empty variable
        return client

    def check(self) -> None:
        try:
            if not self.client.api_key and not boto3.Session().get_credentials():
                raise ProviderError("no_key", _NO_CREDENTIALS)
        except self.credential_errors as error:
            raise self.unusable(error) from None

    def extras(self, model: str, without: frozenset[str]) -> dict[str, Any]:
        """An inference profile's ARN does not name its model, so there only a refusal tells."""
        older = _BEFORE_4_7.search(model) or "version" in without
        return super().extras(model, without) | (_FIRST_VERSION if older else {})

    def events(self, data: bytes, content_type: str) -> Iterator[Any]:
        """Bedrock wraps each event in a binary frame. A gateway in front of it may not."""
        if "amazon.eventstream" not in content_type:
            yield from super().events(data, content_type)
            return
        frames = EventStreamBuffer()
        try:
            # In small pieces, as the buffer copies all that is left after each frame.
            for start in range(0, len(data), 4096):
                frames.add_data(data[start : start + 4096])
                yield from map(_event, frames)
        except ParserError as error:
            raise ValueError(error) from None


def _event(frame: Any) -> Any:
    headers, payload = frame.headers, json.loads(frame.payload or "{}")
    if headers.get(":message-type") == "event":
        return json.loads(base64.b64decode(payload["bytes"]))
    kind = headers.get(":exception-type") or headers.get(":error-code")
    return {"error": {"type": kind, "message": headers.get(":error-message"), **payload}}
