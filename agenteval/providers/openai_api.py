"""Any chat-completions server, through the official SDK."""

import os
from typing import Any

import openai

from agenteval.core.messages import Reply, Request
from agenteval.core.usage import Tokens
from agenteval.providers.base import Provider, ProviderError, http_error, unreachable

_STOPS = {"stop": "end", "length": "max_tokens", "content_filter": "refusal"}


class OpenAIProvider(Provider):
    def __init__(self) -> None:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ProviderError("access", "no server is named. Set OPENAI_BASE_URL, OPENAI_API_KEY or both")
        try:
            # Servers on one's own machine want no key, but the SDK insists on having one.
            self._client = openai.AsyncOpenAI(api_key=key or "unused", max_retries=0, timeout=None)
        except Exception as error:
            raise ProviderError(
                "access", f"the client could not start ({error}). Check the OPENAI_* variables"
            ) from None

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        system = [{"role": "system", "content": request.system}] if request.system else []
        # OpenAI's newer models refuse the old name; other servers often know no other.
        hosted = self._client.base_url.host.endswith((".openai.com", ".azure.com"))
        body: dict[str, Any] = {
            "model": model,
            "messages": [*system, *request.turns()],
            "max_completion_tokens" if hosted else "max_tokens": max_tokens,
        }
        if request.schema:
            shape = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        try:
            answer = await self._client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            raise http_error(
                error.status_code, error.body, error.response.headers, model, "OPENAI_API_KEY"
            ) from None
        except openai.APIConnectionError:
            raise unreachable(self._client.base_url.scheme, "OPENAI_BASE_URL") from None
        except ValueError:
            answer = None
        try:
            return _reply(answer, model)
        except (TypeError, LookupError, AttributeError, ValueError):
            raise ProviderError("outage", "the server's answer is not a chat completion") from None

    async def close(self) -> None:
        await self._client.close()


def _reply(answer: Any, model: str) -> Reply:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message, stop = choice["message"], choice.get("finish_reason") or "no stop reason"
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    return Reply(
        text="".join(message.get("content") or message.get("refusal") or ""),
        model=str(answer.get("model") or model),
        stop="refusal" if message.get("refusal") else _STOPS.get(stop, str(stop)),
        tokens=Tokens(
            int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0), int(cached or 0)
        ),
    )
