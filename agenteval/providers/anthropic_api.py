"""The Messages API, through the official SDK."""

from typing import Any

import anthropic

from agenteval.core.messages import Reply, Request
from agenteval.core.schema import without_bounds
from agenteval.core.usage import Tokens
from agenteval.providers.base import Provider, ProviderError, http_error, unreachable

# About 1,024 tokens. The API does not cache shorter prefixes.
CACHEABLE_CHARS = 4096
_CACHED = {"cache_control": {"type": "ephemeral"}}
_NO_CREDENTIALS = (
    "no Anthropic credentials were found. Set ANTHROPIC_API_KEY, "
    "or pass --provider claude-code to use a Claude Code login"
)


class AnthropicProvider(Provider):
    def __init__(self) -> None:
        try:
            self._client = anthropic.AsyncAnthropic(max_retries=0, timeout=None)
        except anthropic.CredentialsError as error:
            raise ProviderError("access", f"{_NO_CREDENTIALS} ({str(error).partition('. ')[0]})") from None
        except Exception as error:
            raise ProviderError(
                "access", f"the client could not start ({error}). Check the ANTHROPIC_* variables"
            ) from None

    def check(self) -> None:
        headers = {name.lower() for name, value in self._client.default_headers.items() if value}
        if self._client.credentials is None and headers.isdisjoint(("x-api-key", "authorization")):
            raise ProviderError("access", _NO_CREDENTIALS)

    def caches(self, request: Request) -> bool:
        return len(request.system) >= CACHEABLE_CHARS

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        try:
            # Plain JSON back: building the SDK's response classes would be a large part of a call's CPU.
            body = self._body(model, request, max_tokens)
            answer = await self._client.post("/v1/messages", body=body, cast_to=object)
        except anthropic.APIStatusError as error:
            raise http_error(
                error.status_code, error.body, error.response.headers, model, "ANTHROPIC_API_KEY"
            ) from None
        except anthropic.APIConnectionError:
            raise unreachable(self._client.base_url.scheme, "ANTHROPIC_BASE_URL") from None
        except anthropic.AnthropicError as error:
            raise ProviderError("access", f"the credentials could not be used ({error})") from None
        except TypeError as error:
            if "authentication" not in str(error):
                raise
            raise ProviderError("access", _NO_CREDENTIALS) from None
        except ValueError:
            answer = None
        try:
            return _reply(answer, model)
        except (TypeError, KeyError, AttributeError, ValueError):
            raise ProviderError("outage", "the server's answer is not a Messages API reply") from None

    async def close(self) -> None:
        await self._client.close()

    def _body(self, model: str, request: Request, max_tokens: int) -> dict[str, Any]:
        turns = request.turns()
        if request.history and request.characters >= CACHEABLE_CHARS:
            turns[-1]["content"] = [{"type": "text", "text": request.prompt, **_CACHED}]
        body: dict[str, Any] = {"model": model, "max_tokens": max_tokens, "messages": turns}
        if self.caches(request):
            body["system"] = [{"type": "text", "text": request.system, **_CACHED}]
        elif request.system:
            body["system"] = request.system
        if request.schema:
            body["output_config"] = {
                "format": {"type": "json_schema", "schema": without_bounds(request.schema)}
            }
        return body


def _reply(answer: Any, model: str) -> Reply:
    usage = answer.get("usage") or {}
    fresh, output, read, written = (
        int(usage.get(f"{kind}_tokens") or 0)
        for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    stop = answer.get("stop_reason") or "no stop reason"
    return Reply(
        text="".join(block["text"] for block in answer["content"] if block["type"] == "text"),
        model=str(answer.get("model") or model),
        stop="end" if stop in ("end_turn", "stop_sequence") else str(stop),
        tokens=Tokens(fresh + read + written, output, read, written),
    )
